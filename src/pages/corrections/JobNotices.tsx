import type { ReactElement } from 'react';

import type { CorrectionJob } from '../../../engine/model/api/corrections';
import { DAY_MS, MINUTE_MS } from '../../../engine/model/duration';
import { isUnderWay, useJobs } from '../../data/corrections';

import { JobView } from './JobView';
import { useSeenJobs } from './useSeenJobs';

function isNews({ state, endedAt }: CorrectionJob, nowMs: number): boolean {
  return endedAt !== null && nowMs - Date.parse(endedAt) < (state === 'failed' ? DAY_MS : MINUTE_MS);
}

/** The corrections that are under way, whoever started them, and the outcome of the last one while that is news. */
export function JobNotices({ solution }: { solution: string }): ReactElement {
  const { data, dataUpdatedAt } = useJobs(solution);
  const [seen, markSeen] = useSeenJobs(solution);
  const shown = (data?.items ?? []).filter(
    (job, index) => isUnderWay(job) || (index === 0 && !seen.includes(job.id) && isNews(job, dataUpdatedAt))
  );
  return (
    <>
      {shown.map((job) => (
        <JobView key={job.id} solution={solution} job={job} onDismiss={() => markSeen(job.id)} />
      ))}
    </>
  );
}
