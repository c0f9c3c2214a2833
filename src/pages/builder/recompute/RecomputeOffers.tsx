import { Button } from '@grafana/ui';
import { type ReactElement, useEffect, useMemo, useState } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { Notice } from '../../../components/Notice';
import { useJobs } from '../../../data/corrections';
import { useRemembered } from '../../../data/remembered';
import { useHasRole } from '../../../data/status';
import { useStreams } from '../../../data/streams';
import { useTables } from '../../../data/tables';
import { headsOf } from '../definition/fields';
import { useRevision } from '../definition/revision';

import { type Basis, outdatedStreams } from './outdated';
import { RecomputeDialog } from './RecomputeDialog';

/** Offers a recomputation for each stream whose definition or tables have changed under its results. */
export function RecomputeOffers({ solution }: { solution: SolutionText }): ReactElement | null {
  const revision = useRevision(solution);
  const tables = useTables(solution.name).data;
  const statuses = useStreams(solution.name).data;
  const jobs = useJobs(solution.name).data?.items;
  const canAct = useHasRole('Editor');
  const basis = useMemo(() => revision && tables && { revision, tables }, [revision, tables]);
  if (!basis || !statuses || !jobs || !canAct) {
    return null;
  }
  const { definition } = basis.revision;
  // Only an aggregate's results can be recomputed.
  const aggregated = definition.streams
    .filter(({ functions }) => functions.some(({ aggregate }) => aggregate))
    .flatMap(({ name }) => headsOf(definition, name));
  return (
    <>
      {definition.streams
        .filter((stream) => stream.keepEvents !== undefined && aggregated.includes(stream))
        .map((stream) => (
          <Offer
            key={stream.name}
            {...{ stream, basis }}
            solution={solution.name}
            hasEvents={statuses.some(({ name, received }) => name === stream.name && received > 0)}
            lastJob={jobs.find((job) => job.kind === 'recompute' && job.stream === stream.name)?.id ?? 0}
          />
        ))}
    </>
  );
}

interface Props {
  solution: string;
  stream: StreamDefinition;
  basis: Basis;
  hasEvents: boolean;
  /** The id of its latest recomputation, or 0. */
  lastJob: number;
}

/** An edit may have been made far down the page. */
const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

function Offer({ solution, stream, basis, hasEvents, lastJob }: Props): ReactElement {
  // The basis as it was when the stream was first seen, last had no events, or was last recomputed.
  const [settled, setSettled] = useRemembered<{ basis: Basis; job: number }>(solution, `basis of ${stream.name}`);
  const [isOpen, setOpen] = useState(false);
  const isFresh = !settled || !hasEvents || lastJob > settled.job;
  useEffect(() => {
    if (isFresh) {
      setSettled({ basis, job: lastJob });
    }
  }, [isFresh, basis, lastJob, setSettled]);

  const changed = useMemo(
    () => (isFresh ? [] : outdatedStreams(settled.basis, basis)),
    [isFresh, settled, basis]
  ).filter((name) => headsOf(basis.revision.definition, name).some((head) => head.name === stream.name));

  const actions = (
    <>
      <Button size="sm" onClick={() => setOpen(true)}>
        Recompute
      </Button>
      <Button size="sm" variant="secondary" onClick={() => setSettled({ basis, job: lastJob })}>
        Leave them as they are
      </Button>
    </>
  );
  return (
    <>
      {changed.length > 0 && (
        <div ref={reveal}>
          <Notice severity="info" title={`The change applies to ${changed.join(', ')} from now on`} actions={actions}>
            Results made so far stay as they are. A recomputation applies it to the kept events too, and first shows
            what would change.
          </Notice>
        </div>
      )}
      {isOpen && <RecomputeDialog solution={solution} stream={stream} onClose={() => setOpen(false)} />}
    </>
  );
}
