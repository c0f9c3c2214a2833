import type { ReactElement, ReactNode } from 'react';

import type { CorrectionJob, CorrectionPlan } from '../../../engine/model/api/corrections';
import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { LoadFailure, Loading } from '../../components/Loaded';
import { type Correction, isUnderWay, useCorrectionPlan, useJobs, useStartCorrection } from '../../data/corrections';

import { CorrectionPlanView } from './CorrectionPlanView';
import { JobView } from './JobView';
import { useSeenJobs } from './useSeenJobs';
import { totalsText, WORDS } from './words';

interface Props {
  title: string;
  /** As the form stands. A plan counts only for the one that it was made for. */
  correction: Correction;
  isComplete: boolean;
  /** The form. */
  children: ReactNode;
  onStarted?: () => void;
  onClose: () => void;
}

/** Even with no change to a result, events can be retracted, leave the rejected ones, or get a new basis. */
function hasEffect({ events, totals }: CorrectionPlan): boolean {
  return events > 0 || totalsText(totals) !== '';
}

/** The steps of every correction: a form, what would change, and the job's progress. */
export function CorrectionDialog({ title, correction, isComplete, children, onStarted, onClose }: Props): ReactElement {
  const { solution, kind } = correction;
  const preview = useCorrectionPlan();
  const start = useStartCorrection(solution);
  if (start.data) {
    return <JobDialog {...{ title, solution, onClose }} started={start.data} />;
  }

  // The reason changes no result.
  const choiceOf = (one?: Correction): string => JSON.stringify({ ...one?.request, reason: undefined });
  const isCurrent = !preview.isIdle && choiceOf(preview.variables) === choiceOf(correction);
  const plan = isCurrent ? preview.data : undefined;
  const isPlanning = isCurrent && preview.isPending;
  const askForPlan = (): void => {
    preview.reset();
    start.reset();
    preview.mutate(correction);
  };

  return (
    <Dialog
      wide
      title={title}
      confirm={plan ? WORDS[kind].verb : 'Show what would change'}
      destructive={plan && kind === 'retract'}
      action={start}
      disabled={!isComplete || isPlanning || (plan && !hasEffect(plan))}
      onConfirm={plan ? () => start.mutate(correction, { onSuccess: onStarted }) : askForPlan}
      onDismiss={onClose}
    >
      {children}
      {isPlanning && <Loading what="what would change" />}
      {plan && <CorrectionPlanView plan={plan} />}
      <ErrorAlert title="This cannot be done" error={isCurrent ? preview.error : null} />
      <ErrorAlert title={`The ${WORDS[kind].noun} was not started`} error={start.error} />
    </Dialog>
  );
}

interface JobProps extends Pick<Props, 'title' | 'onClose'> {
  solution: string;
  started: CorrectionJob;
}

function JobDialog({ title, solution, started, onClose }: JobProps): ReactElement {
  const jobs = useJobs(solution);
  const [, markSeen] = useSeenJobs(solution);
  const job = jobs.data?.items.find(({ id }) => id === started.id) ?? started;
  const close = (): void => {
    if (!isUnderWay(job)) {
      markSeen(job.id);
    }
    onClose();
  };
  return (
    <Dialog
      title={title}
      confirm={isUnderWay(job) ? 'Leave it running' : 'Done'}
      cancellable={false}
      onConfirm={close}
      onDismiss={close}
    >
      <JobView solution={solution} job={job} />
      {jobs.error && <LoadFailure error={jobs.error} what="its progress" />}
    </Dialog>
  );
}
