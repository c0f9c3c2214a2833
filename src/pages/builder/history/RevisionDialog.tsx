import type { ReactElement } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import { Dialog } from '../../../components/Dialog';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { Loaded } from '../../../components/Loaded';
import { useSaving } from '../../../data/edits';
import { usePastDefinition } from '../../../data/history';
import { formatTime } from '../../../format/times';
import { useCanDefine } from '../definition/revision';
import { PlanDialog } from '../saving/PlanDialog';
import { ChangeView } from '../yaml/ChangeView';

interface Props {
  solution: SolutionText;
  revision: number;
  onRolledBack: () => void;
  onDismiss: () => void;
}

/** How an earlier definition differs from the current one, and for an Editor the way back to it. */
export function RevisionDialog({ solution, revision, onRolledBack, onDismiss }: Props): ReactElement {
  const { name } = solution;
  const past = usePastDefinition(name, revision);
  const saving = useSaving(name, onRolledBack);
  const canDefine = useCanDefine(solution);
  const title = `Revision ${revision}`;
  const change = { revision: solution.revision, to: revision };

  const difference = (
    <Loaded query={past} what="the definition">
      {({ yaml, updatedBy, updatedAt }) => (
        <>
          <div>
            Saved by {updatedBy} at {formatTime(updatedAt)}.{' '}
            {yaml === solution.yaml
              ? 'It is the same as the current definition.'
              : 'Going back to it adds the lines marked +, and takes out those marked -.'}
          </div>
          {yaml !== solution.yaml && <ChangeView label="Difference" before={solution.yaml} after={yaml} />}
        </>
      )}
    </Loaded>
  );

  return canDefine ? (
    <PlanDialog
      {...{ title, change, saving, onDismiss }}
      solution={name}
      verb="roll back"
      problem={<ErrorAlert title="The definition was not rolled back" error={saving.error} />}
      onSave={(shown) => saving.save(change, shown)}
    >
      {difference}
      <div>Rolling back saves it as a new revision. Reference tables stay as they are.</div>
    </PlanDialog>
  ) : (
    <Dialog title={title} confirm="Done" cancellable={false} onConfirm={onDismiss} onDismiss={onDismiss}>
      {difference}
    </Dialog>
  );
}
