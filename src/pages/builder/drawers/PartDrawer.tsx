import { Stack, Text } from '@grafana/ui';
import { type ReactElement, useEffect, useRef, useState } from 'react';

import { ActionButton } from '../../../components/ActionButton';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { Picker } from '../../../components/Picker';
import { useHasRole } from '../../../data/status';
import { useTables } from '../../../data/tables';
import { useTrial } from '../../../data/trial';
import { rewrite } from '../definition/document';
import { addPart, changePart, type Edit, partsOf, pathOf } from '../definition/edits';
import { changeAndRename } from '../definition/renames';
import { type Revision, useCanDefine } from '../definition/revision';
import type { Settings } from '../definition/values';
import { placeFaults } from '../forms/faults';
import { closeForm, type Fault, isSameDraft, openForm } from '../forms/form';
import { FormView } from '../forms/FormView';
import { asUnsaved } from '../forms/rows';
import { PlanReview } from '../saving/PlanReview';
import { useEdit } from '../saving/useEdit';
import { keepSample, trialSampleOf } from '../trial/sample';
import { SampleBar } from '../trial/SampleBar';
import { TrialView } from '../trial/TrialView';

import { FormDrawer } from './FormDrawer';
import type { Subject } from './subjects';
import { UNSAVED, useInput } from './useInput';

interface Props {
  /** The one that the drawer was opened on. */
  revision: Revision;
  subject: Subject;
  /** Settings that it opens with, as if they had been typed. */
  proposal?: Settings;
  onClose: () => void;
}

function editOf({ source }: Revision, { list, part, index, isNew, isConnector }: Subject, mine: Settings): Edit {
  const previous = partsOf(source, list)[index - 1];
  return isNew
    ? addPart(list, mine, previous && String(previous.name))
    : (isConnector ? changePart : changeAndRename)({ list, name: String(part.name) }, part, mine);
}

/** Edits or adds any part of a definition, by the form that its subject has. */
export function PartDrawer({ revision, subject, proposal, onClose }: Props): ReactElement {
  const { name: solution, definition, source } = revision;
  const { noun, form, part, isNew } = subject;
  const [opened] = useState(() => (isNew ? asUnsaved(openForm(form, part)) : openForm(form, part)));
  const [draft, setDraft] = useState({ ...opened, ...proposal });
  const [isChecked, setChecked] = useState(false);
  const { entry, entries, choose, sample, others, fields, origin } = useInput(definition, subject.input(draft));
  const tables = useTables(solution).data ?? [];
  const isAdmin = useHasRole('Admin');
  const readOnly = !useCanDefine(revision) || (Boolean(subject.adminOnly) && !isAdmin);

  const path = pathOf(source, subject.list, subject.index);
  const closed = closeForm(form, draft, path);
  const edit = editOf(revision, subject, closed.part);
  const isOwnInput = noun === 'stream' && draft.from === undefined;
  const sampled = isOwnInput ? String(draft.name) : entry;

  const trial = useTrial();
  const editing = useEdit(revision, () => {
    keepSample(solution, UNSAVED, undefined);
    keepSample(solution, sampled, sample.file);
    onClose();
  });
  const { saving } = editing;
  const refusal = saving.error ?? trial.error;
  const faults: Fault[] = [...(isChecked ? closed.faults : []), ...(refusal?.errors ?? [])];
  const { labels, areAllPlaced } = placeFaults(form, draft, path, faults);

  const forgetOutcome = (): void => {
    saving.reset();
    trial.reset();
  };
  const ifComplete = (act: () => void) => (): void => {
    forgetOutcome();
    setChecked(true);
    if (closed.faults.length === 0) {
      act();
    }
  };
  const save = ifComplete(() => editing.save(edit));
  const read = sample.query.data;
  const tryOut = ifComplete(() => {
    if (read) {
      trial.mutate({
        definition: rewrite(revision.yaml, edit),
        ...trialSampleOf(sampled, read),
        others: others.length > 0 ? others : undefined,
      });
    }
  });

  const outcome = useRef<HTMLDivElement>(null);
  useEffect(() => {
    outcome.current?.scrollIntoView({ block: 'start' });
  }, [trial.data]);

  const offers = {
    fields: subject.fields?.(draft) ?? fields,
    streams: definition.streams.map(({ name }) => name).filter((name) => noun !== 'stream' || name !== part.name),
    levels: subject.levels ?? [],
    tables,
  };

  return (
    <FormDrawer
      title={isNew ? `New ${noun}` : `${readOnly ? 'View' : 'Edit'} ${noun} ${part.name}`}
      subtitle={subject.about}
      hasChanges={!isSameDraft(opened, draft)}
      action={saving}
      refusal={refusal}
      onClose={onClose}
      problem={
        <>
          {areAllPlaced && <Text color="error">Not saved. Correct what is marked: {labels.join(', ')}.</Text>}
          <PlanReview solution={solution} saving={saving} />
          {!areAllPlaced && editing.problem}
          {!areAllPlaced && <ErrorAlert title="The sample could not be tried" error={trial.error} />}
        </>
      }
      actions={
        !readOnly && (
          <>
            <ActionButton action={saving.plan ? undefined : saving} disabled={saving.plan !== undefined} onClick={save}>
              Save
            </ActionButton>
            {subject.canTry && (
              <ActionButton
                action={trial}
                variant="secondary"
                icon="play"
                disabled={!read || saving.isPending}
                tooltip={read ? undefined : 'Give a sample first, at the top'}
                onClick={tryOut}
              >
                Try with the sample
              </ActionButton>
            )}
          </>
        )
      }
    >
      {!readOnly && !subject.needsNoSample && (
        <SampleBar sample={sample} otherwise={origin}>
          {entries.length > 1 && (
            <Picker
              label="Sample of"
              options={entries.map((name) => ({ label: name, value: name }))}
              value={entry}
              onChange={choose}
            />
          )}
        </SampleBar>
      )}
      <FormView
        {...{ form, draft, path, offers, faults, readOnly }}
        onChange={(next) => {
          setDraft(next);
          forgetOutcome();
        }}
      />
      {trial.data && (
        <div ref={outcome}>
          <Stack direction="column">
            <Text element="h4" variant="h5">
              Outcome of the sample
            </Text>
            <TrialView trial={trial.data} />
          </Stack>
        </div>
      )}
    </FormDrawer>
  );
}
