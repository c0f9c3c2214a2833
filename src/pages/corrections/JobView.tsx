import { Button } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { CorrectionJob } from '../../../engine/model/api/corrections';
import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Notice } from '../../components/Notice';
import { ProgressBar } from '../../components/ProgressBar';
import { isUnderWay, useCancelJob } from '../../data/corrections';
import { useHasRole } from '../../data/status';
import { counted } from '../../format/numbers';
import { formatTime } from '../../format/times';

import { totalsText, WORDS } from './words';

interface Props {
  solution: string;
  job: CorrectionJob;
  /** Offered once it has ended. */
  onDismiss?: () => void;
}

/** A correction's progress, and then its outcome. */
export function JobView({ solution, job, onDismiss }: Props): ReactElement {
  const cancel = useCancelJob(solution);
  const canAct = useHasRole('Editor');
  const { id, kind, stream, state, progress, events, totals, by, startedAt, error, notes } = job;
  const { noun, doing, done } = WORDS[kind];
  const origin = `Started by ${by} at ${formatTime(startedAt)}.`;

  if (isUnderWay(job)) {
    const stop = canAct && (
      <ActionButton size="sm" variant="secondary" action={cancel} onClick={() => cancel.mutate(id)}>
        Stop
      </ActionButton>
    );
    return (
      <Notice severity="info" title={`${doing} ${stream}`} actions={stop}>
        <ProgressBar label={state === 'waiting' ? 'Waiting for an earlier job' : 'Progress'} share={progress} />
        <div>{origin} It goes on if you leave this page.</div>
        <ErrorAlert title="It was not stopped" error={cancel.error} />
      </Notice>
    );
  }

  const dismiss = onDismiss && (
    <Button size="sm" variant="secondary" onClick={onDismiss}>
      Dismiss
    </Button>
  );
  const changes = totalsText(totals) || 'no result changed';
  return state === 'done' ? (
    <Notice severity="success" title={`${done} ${counted(events, 'event')} of ${stream}: ${changes}`} actions={dismiss}>
      <div>{[origin, ...notes].join(' ')}</div>
    </Notice>
  ) : (
    <Notice
      severity={state === 'failed' ? 'error' : 'warning'}
      title={`The ${noun} in ${stream} ${state === 'failed' ? 'failed' : 'was stopped'}`}
      actions={dismiss}
    >
      {error && <div>{error}</div>}
      <div>
        {origin} What it had done stays: {changes}. Start it again for the rest.
      </div>
    </Notice>
  );
}
