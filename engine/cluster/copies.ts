import { Aggregate } from '../operators/aggregate/aggregate';
import type { Aggregator } from '../sessions/aggregator';
import { type SavedSessions, loadSession, saveSessions } from '../sessions/saved-sessions';
import type { Codec, Session } from '../sessions/session';
import { shownTimeoutMs } from '../sessions/views';

const COPIED_AT_ONCE = 50;

/** Sessions as queries need them: with an aggregate's whole state, and without a window's events. */
export type SessionCopies = readonly [saved: SavedSessions, timeoutsMs: readonly number[], tags: readonly string[]];

function copyCodecOf(aggregator: Aggregator): Codec<unknown> {
  if (!(aggregator instanceof Aggregate)) {
    return aggregator.codec;
  }
  const { measures } = aggregator;
  return {
    slots: measures.slots,
    save: measures.save.bind(measures),
    load: measures.load.bind(measures),
  } as Codec<unknown>;
}

/** Copies a few at each step, as they stand then, and leaves out those that have closed meanwhile. */
export function* copiesOf(
  aggregator: Aggregator,
  sessions: readonly Session[],
  nowMs: number
): Generator<SessionCopies> {
  const codec = copyCodecOf(aggregator);
  for (let from = 0; from < sessions.length; from += COPIED_AT_ONCE) {
    const open = sessions.slice(from, from + COPIED_AT_ONCE).filter(({ status }) => status !== 'closed');
    yield [
      saveSessions(open, codec),
      open.map((session) => shownTimeoutMs(aggregator, session, nowMs)),
      open.map(({ id }) => aggregator.table.ids.tagOf(id)),
    ];
  }
}

/** The timeout depends on much that only its partition knows, so a copy is pinned to it. */
export function loadCopies(aggregator: Aggregator, [saved, timeoutsMs, tags]: SessionCopies): Session[] {
  const codec = copyCodecOf(aggregator);
  return timeoutsMs.map((pinnedMs, index) =>
    Object.assign(loadSession(saved, index, [], codec), { pinnedMs, tag: tags[index] })
  );
}
