import type { ResultBlock } from '../../results/block/block';
import { numberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import { detach } from '../../values/grouping';
import type { Doubts } from '../doubts/doubts';
import { NumberList } from '../shared-groups';
import type { QueryContext } from '../view';

import { type SoFarSource, KEY_BYTES, addStored, textAt } from './so-far-source';

/** For an aggregate whose open sessions add to its results. */
export async function addSessionsAndResults(gathering: SoFarSource, context: QueryContext): Promise<void> {
  const { solution, stream, range, present, sessions, reduction } = gathering;
  const { pacer, memory } = context;
  const { aggregator } = sessions;
  const doubts = reduction.doubts as Doubts;
  const isCurrent = (session: Session): boolean => {
    const period = aggregator.settings.rules.periodOf(session);
    return period !== undefined && present.takes(period.startMs, period.endMs);
  };
  const shared = await sessions.sharedGroups(context, isCurrent);
  const sessionAt = (block: ResultBlock, row: number): number =>
    numberOf(aggregator, textAt(block, row, 'meta.id')) ?? Infinity;

  const stored = await solution.results(stream);
  for await (const { block, rows } of stored.scan(range)) {
    doubts.glance({ block, rows });
    await pacer.each(rows, (row) => block.parts?.has(row) && shared.add(block.parts.key(row)));
  }
  await doubts.survey(stored);
  if (doubts.hasSeveralCuts) {
    shared.addAll();
  }
  // A copy from another partition stays open here even once it is released there.
  const released = new NumberList(memory);
  for await (const { block, rows } of sessions.areCopies ? stored.scanRevisions(range) : []) {
    await pacer.each(rows, (row) => released.add(sessionAt(block, row)));
  }

  // Sessions go in before results, so that a result's formulas are those of the two together.
  const counted = new NumberList(memory);
  await sessions.eachWithValues(context, solution.load, (session) => {
    if (isCurrent(session) && !released.has(session.id)) {
      counted.add(session.id);
      if (shared.has(session.key) || !reduction.keepsGroupsApart) {
        doubts.addSession(session, aggregator.boundsOf(session));
      }
      sessions.feed(reduction, session, shared);
    }
  });

  // Sessions go on closing between the slices. One that closed before its turn came is found here, in a new revision.
  const replaced = new Set<string>();
  const later = await solution.results(stream);
  for await (const { block, rows } of sessions.areCopies ? [] : later.scanRevisions(range, stored.end)) {
    await pacer.each(rows, (row) => {
      const id = sessionAt(block, row);
      if (id <= sessions.lastId && !counted.has(id)) {
        if (Number(textAt(block, row, 'meta.revision')) > 1) {
          memory.take(KEY_BYTES);
          replaced.add(detach(textAt(block, row, 'meta.key')));
        }
        doubts.addStored(block, row);
        addStored(gathering, block, row);
      }
    });
  }
  for await (const { block, rows } of stored.scan(range)) {
    await pacer.each(
      rows,
      (row) => (replaced.size > 0 && replaced.has(textAt(block, row, 'meta.key'))) || addStored(gathering, block, row)
    );
  }
}
