import BTree from 'sorted-btree';

import type { Aggregator } from './aggregator';
import type { Session } from './table/session';

/**
 * The wanted sessions by their end, and then by id, with the empty ones that closing them opens. It gives undefined for
 * each session that it only looks at, so that the caller can pause.
 */
export function* inClosingOrder(
  aggregator: Aggregator,
  isWanted: (session: Session) => boolean = () => true
): Generator<Session | undefined> {
  const idsByEnd = new BTree<number, number[]>();
  const newestAtStart = aggregator.table.lastId;
  for (let seenId = 0; ;) {
    const { lastId } = aggregator.table;
    for (const session of lastId > seenId ? aggregator.journal.between(seenId, lastId) : []) {
      if (isWanted(session) && (session.id <= newestAtStart || session.count === 0)) {
        const endMs = aggregator.endMs(session);
        void (idsByEnd.get(endMs)?.push(session.id) ?? idsByEnd.set(endMs, [session.id]));
      }
      yield undefined;
    }
    seenId = lastId;
    const firstMs = idsByEnd.minKey();
    if (firstMs === undefined) {
      return;
    }
    const ids = idsByEnd.get(firstMs) as number[];
    idsByEnd.delete(firstMs);
    for (const id of ids) {
      const session = aggregator.table.find(id);
      if (session && isWanted(session)) {
        yield session;
      }
    }
  }
}
