import { Button, Text } from '@grafana/ui';
import { type ReactElement, useEffect, useMemo, useState } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import { ActionButton } from '../../../components/ActionButton';
import { Dialog } from '../../../components/Dialog';
import { DiscardQuestion } from '../../../components/drafts/DiscardQuestion';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { Toolbar } from '../../../components/Toolbar';
import { CONFLICT, useSaving } from '../../../data/edits';
import { useTables } from '../../../data/tables';
import { formatTime } from '../../../format/times';
import type { TabProps } from '../../solution/TabProps';
import { useCanDefine } from '../definition/revision';
import { History } from '../history/History';
import { RecomputeOffers } from '../recompute/RecomputeOffers';
import { PlanReview } from '../saving/PlanReview';
import { ExportMenu } from '../transfer/ExportMenu';
import type { ImportedFile } from '../transfer/import';
import { ImportButton } from '../transfer/ImportButton';
import { ImportNotice } from '../transfer/ImportNotice';
import { TrialDrawer } from '../trial/TrialDrawer';

import { ConflictChoices } from './ConflictChoices';
import { conflictsIn } from './merge';
import { TheirChange } from './TheirChange';
import { useYamlDraft, type YamlDraft } from './useYamlDraft';
import { YamlEditor } from './YamlEditor';

const URL_PLACEHOLDER = /\/hidden-[0-9a-f]{16}/;

function statusOf({ provisioned, revision, updatedAt, updatedBy }: SolutionText, canDefine: boolean): string {
  if (provisioned) {
    return 'Read-only: it comes from a file.';
  }
  return `Revision ${revision}, saved by ${updatedBy} at ${formatTime(updatedAt)}.${canDefine ? '' : ' An Editor can change it.'}`;
}

export default function YamlTab({ solution }: TabProps): ReactElement {
  const { name } = solution;
  const canDefine = useCanDefine(solution);
  const { text, base, imported, hasDraft, merged, update, discard } = useYamlDraft(solution);
  const [overlay, setOverlay] = useState<'trial' | 'history' | 'discard'>();
  const [replacement, setReplacement] = useState<YamlDraft>();
  const saving = useSaving(name, discard);
  const savedTables = useTables(name).data?.map((table) => table.name) ?? [];
  const conflicts = useMemo(() => conflictsIn(text), [text]);

  const hidesUrls = URL_PLACEHOLDER.test(solution.yaml);
  const { error, isPending, reset } = saving;
  const isOvertaken = error?.status === CONFLICT;
  // A draft that the engine turns out to have already is no conflict.
  useEffect(() => {
    if (isOvertaken && !hasDraft) {
      reset();
    }
  }, [isOvertaken, hasDraft, reset]);

  const close = (): void => setOverlay(undefined);
  const change = (next: Partial<YamlDraft>): void => {
    update(next);
    setReplacement(undefined);
    reset();
  };
  const save = (yaml: string, { revision }: SolutionText): void =>
    saving.save({ yaml, revision, tables: imported?.tables });
  const takeImport = ({ yaml, ...file }: ImportedFile): void =>
    (hasDraft ? setReplacement : change)({ text: yaml, base: solution, imported: file });

  const actions = (
    <>
      <Button variant="secondary" icon="history" onClick={() => setOverlay('history')}>
        History
      </Button>
      {canDefine && <ImportButton into={name} disabled={isPending} onImport={takeImport} />}
      <ExportMenu solution={name} text={text} hasDraft={hasDraft} />
      {canDefine && (
        <>
          <Button variant="secondary" icon="play" onClick={() => setOverlay('trial')}>
            Try a sample
          </Button>
          <Button variant="secondary" disabled={!hasDraft || isPending} onClick={() => setOverlay('discard')}>
            Discard
          </Button>
          <ActionButton
            action={saving}
            disabled={!hasDraft || merged !== undefined || conflicts.length > 0 || saving.plan !== undefined}
            onClick={() => save(text, base)}
          >
            Save
          </ActionButton>
        </>
      )}
    </>
  );

  return (
    <>
      <Toolbar actions={actions}>
        <Text color={hasDraft ? 'warning' : 'secondary'}>
          {hasDraft ? 'Not saved yet.' : statusOf(solution, canDefine)}
        </Text>
      </Toolbar>
      {merged !== undefined && !isPending && (
        <TheirChange
          base={base.yaml}
          theirs={solution}
          merged={merged}
          onMerge={() => change({ text: merged, base: solution })}
          onMergeAndSave={() => {
            change({ text: merged, base: solution });
            save(merged, solution);
          }}
          onDrop={() => change({ base: solution })}
        />
      )}
      <ConflictChoices text={text} conflicts={conflicts} onChange={(next) => change({ text: next })} />
      {imported && <ImportNotice yaml={text} imported={imported} saved={savedTables} />}
      <RecomputeOffers solution={solution} />
      <PlanReview solution={name} saving={saving} />
      <ErrorAlert title="The definition was not saved" error={isOvertaken && merged !== undefined ? null : error} />
      {hidesUrls && (
        <Text color="secondary" variant="bodySmall">
          An output&apos;s URL is a placeholder that shows only its origin. Saved unchanged, it keeps the real one,
          which an Admin can read.
        </Text>
      )}
      <YamlEditor
        value={text}
        readOnly={!canDefine || isPending}
        refused={error?.errors}
        onChange={(next) => change({ text: next })}
      />
      {replacement && (
        <DiscardQuestion
          isSent={false}
          onKeep={() => setReplacement(undefined)}
          onDiscard={() => change(replacement)}
        />
      )}
      {overlay === 'trial' && <TrialDrawer solution={name} yaml={text} tables={imported?.tables} onClose={close} />}
      {overlay === 'history' && <History solution={solution} onClose={close} />}
      {overlay === 'discard' && (
        <Dialog
          title="Discard your draft"
          confirm="Discard"
          destructive
          onConfirm={() => {
            change({ text: solution.yaml, base: solution, imported: undefined });
            close();
          }}
          onDismiss={close}
        >
          <div>The editor goes back to the saved definition.</div>
        </Dialog>
      )}
    </>
  );
}
