import type { Aggregator } from '../sessions/aggregator';
import { SavedReader, type SavedSessions, SavedWriter } from '../sessions/table/saved-sessions';
import type { Session } from '../sessions/table/session';
import type { SessionTable } from '../sessions/table/session-table';
import { shownTimeoutMs } from '../sessions/views';

const COPIED_AT_ONCE = 50;

/** Sessions as queries need them: with an aggregate's whole state, and without a window's events or a script's data. */
export type SessionCopies = readonly [saved: SavedSessions, timeoutsMs: readonly number[], tags: readonly string[]];

/** Copies a few at each step, as they stand then, and leaves out those that have closed meanwhile. */
export function* copiesOf(aggregator: Aggregator, ids: readonly number[], nowMs: number): Generator<SessionCopies> {
  for (let from = 0; from < ids.length; from += COPIED_AT_ONCE) {
    const { table, recipe } = aggregator;
    const open = ids.slice(from, from + COPIED_AT_ONCE).flatMap((id) => table.find(id) ?? []);
    const writer = new SavedWriter(recipe !== undefined);
    open.forEach((session) => writer.add(session));
    yield [
      writer.saved,
      open.map((session) => shownTimeoutMs(aggregator, session, nowMs)),
      open.map(({ id }) => table.ids.tagOf(id)),
    ];
  }
}

/** The timeout depends on much that only its partition knows, so a copy is pinned to it. */
export function loadCopies(table: SessionTable, [saved, timeoutsMs, tags]: SessionCopies): Session[] {
  const reader = new SavedReader(saved);
  return timeoutsMs.map((timeoutMs, index) => {
    const session = reader.addTo(table, index);
    const state = reader.stateOf(index);
    if (state.length > 0) {
      session.states.load(session.slot, state, []);
    }
    table.reindex(session.slot, session.intake, timeoutMs);
    session.tag = tags[index];
    return session;
  });
}
