import { Field } from '@grafana/ui';
import { type ReactElement, type ReactNode, useId, useState } from 'react';

import { sentence } from '../../../../engine/model/functions/form';
import { ChoiceBox } from '../../../components/inputs/ChoiceBox';
import { rewrite } from '../definition/document';
import { type Edit, movePart, type Part, partsOf, removePart } from '../definition/edits';
import type { Revision } from '../definition/revision';
import { PlanDialog } from '../saving/PlanDialog';
import { type Editing, useEdit } from '../saving/useEdit';

interface Props {
  revision: Revision;
  part: Part;
  onClose: () => void;
}

interface EditProps extends Props {
  verb: 'move' | 'remove';
  edit: Edit;
  editing: Editing;
  children: ReactNode;
}

function EditDialog({ revision, part, verb, edit, editing, children, onClose }: EditProps): ReactElement {
  return (
    <PlanDialog
      solution={revision.name}
      title={sentence(`${verb} ${part.name}`)}
      verb={verb}
      destructive={verb === 'remove'}
      change={{ revision: revision.revision, yaml: rewrite(revision.yaml, edit) }}
      saving={editing.saving}
      problem={editing.problem}
      onSave={(shown) => editing.save(edit, shown)}
      onDismiss={onClose}
    >
      {children}
    </PlanDialog>
  );
}

export function RemoveDialog({ effect, ...props }: Props & { effect: string }): ReactElement {
  const editing = useEdit(props.revision, props.onClose);
  return (
    <EditDialog {...props} verb="remove" edit={removePart(props.part)} editing={editing}>
      <div>{effect}</div>
    </EditDialog>
  );
}

/** Moves in one step, since events would pass through every order that was saved on the way. */
export function MoveDialog(props: Props): ReactElement {
  const id = useId();
  const { revision, part, onClose } = props;
  const editing = useEdit(revision, onClose);
  const names = partsOf(revision.source, part.list).map(({ name }) => String(name));
  const others = names.filter((name) => name !== part.name);
  const options = ['First', ...others.map((name) => `After ${name}`)]
    .map((label, index) => ({ label, value: String(index) }))
    .toSpliced(names.indexOf(part.name), 1);
  const [place, setPlace] = useState(options[0]?.value);

  return (
    <EditDialog {...props} verb="move" edit={movePart(part, others[Number(place) - 1])} editing={editing}>
      <Field label="New place" noMargin>
        <ChoiceBox
          id={id}
          options={options}
          value={place}
          onChange={(value) => {
            setPlace(value);
            editing.saving.reset();
          }}
        />
      </Field>
    </EditDialog>
  );
}
