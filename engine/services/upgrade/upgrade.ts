import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import type { Store } from '../../store/store';
import { amendRecord } from '../edits/pause';
import { OutputState } from '../outputs/output-state';
import { ReceiptList } from '../sent-files/receipt-list';

import { type Findings, findGaps } from './gaps';
import { Gathering } from './gathering';
import { AS_FIRST_REVISIONS, convertResults } from './old-results';
import { PartConverter } from './parts';
import { convertRejections } from './rejections';
import { type Ownership, Seeding } from './seeding';

/** What a runtime does of the upgrade. A single engine does all of it. */
export interface Duties {
  /** Unless it has no sessions, as a cluster's home. */
  isOwn?: Ownership;
  /** If it does not have the results itself: the store that has them, and the wait until they are converted there. */
  home?: { store: Store; converted(uid: string): Promise<void> };
}

export const ALL_DUTIES: Duties = { isOwn: () => true };

function commit(runtime: Runtime, hosted: Hosted, change: (transaction: Transaction) => void): Promise<void> {
  return runtime.run((transaction) => (transaction.touch(hosted), change(transaction)), {
    scope: scopeOf(hosted),
    alone: true,
  });
}

async function gather(runtime: Runtime, hosted: Hosted, gathering: Gathering, { isOwn, home }: Duties): Promise<void> {
  const { stage, sinks } = gathering;
  const store = home?.store ?? runtime.context.store;
  // A later aggregate's groups in this partition may hold any of these.
  const needsAll = !home || sinks.some(({ stream, index }) => index < stream.steps.length);
  const isWanted = (group: string): boolean => needsAll || (isOwn?.(stage, group) ?? false);
  for (const [at, { stream, index }] of sinks.entries()) {
    if (index === stream.steps.length) {
      await convertResults(runtime, store, hosted, stream, new PartConverter(store, gathering, at, isWanted));
    }
  }
}

/** All else that lies with the results. The gaps are found once, since seeding changes the counters that they rest on. */
async function convertRest(
  runtime: Runtime,
  hosted: Hosted,
  gatherings: Gathering[],
  kept: ReceiptList<Findings>
): Promise<Findings> {
  const streams = [...hosted.solution.streams.values()];
  const findings = await findGaps(runtime, hosted, gatherings);
  for (const stream of streams) {
    if (stream.output.hasMeta && !stream.output.revisable) {
      await convertResults(runtime, runtime.context.store, hosted, stream, AS_FIRST_REVISIONS);
    }
    await convertRejections(runtime, hosted, stream, { gatherings, findings });
  }
  await commit(runtime, hosted, (transaction) => {
    const outputs = streams.flatMap((stream) =>
      stream.definition.outputs.map(({ name }) => new OutputState(stream, name))
    );
    outputs.forEach((output) => (output.partsCursor = output.cursor));
    kept.put(transaction, 0, findings);
  });
  return findings;
}

async function upgrade(runtime: Runtime, hosted: Hosted, duties: Duties): Promise<void> {
  const { isOwn, home } = duties;
  const { uid } = hosted.record;
  const kept = new ReceiptList<Findings>(home?.store ?? runtime.context.store, uid, 'gaps');
  await home?.converted(uid);
  const stages = [...hosted.solution.stages.values()].filter(({ step }) => step.aggregator?.wholes);
  const gatherings = stages.map((stage) => new Gathering(stage));
  try {
    for (const gathering of gatherings) {
      await gather(runtime, hosted, gathering, duties);
    }
    const findings = (await kept.at(0)) ?? (home ? {} : await convertRest(runtime, hosted, gatherings, kept));
    if (isOwn) {
      await new Seeding(runtime, hosted, isOwn).run(gatherings, findings);
    }
  } finally {
    gatherings.forEach(({ table }) => table.close());
  }
  await commit(runtime, hosted, (transaction) => amendRecord(transaction, hosted, { isOfFormat1: undefined }));
}

/**
 * The second step from format 1: results become revisions, and the aggregates learn what they have released. It must end
 * before anything is read, released or delivered. After a kill it goes on from its last commit.
 */
export async function upgradeSolutions(runtime: Runtime, duties: Duties): Promise<void> {
  for (const hosted of [...runtime.latestState.solutions.values()].filter(({ record }) => record.isOfFormat1)) {
    const { org, name } = hosted.record;
    runtime.context.log.info({ org, solution: name }, 'Turning the results of an earlier version into revisions');
    await upgrade(runtime, hosted, duties);
  }
}
