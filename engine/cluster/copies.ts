import { Maker } from '../results/maker';
import type { Recipe } from '../results/result';
import type { Aggregator } from '../sessions/aggregator';
import type { Prospect } from '../sessions/outlook';
import { SavedReader, type SavedSessions, SavedWriter } from '../sessions/table/saved-sessions';
import type { Session } from '../sessions/table/session';
import type { SessionTable } from '../sessions/table/session-table';
import { shownTimeoutMs } from '../sessions/views';
import type { Stored } from '../values/stored';

const COPIED_AT_ONCE = 50;

/** Sessions as queries need them: with an aggregate's whole state, and without a window's events or a script's data. */
export type SessionCopies = readonly [saved: SavedSessions, timeoutsMs: readonly number[], tags: readonly string[]];

/** Copies a few at each step, as they stand then, and leaves out those that have closed meanwhile. One with a prospect gets its states. */
export function* copiesOf(
  aggregator: Aggregator,
  ids: readonly number[],
  nowMs: number,
  prospects?: ReadonlyMap<number, Prospect>
): Generator<SessionCopies> {
  for (let from = 0; from < ids.length; from += COPIED_AT_ONCE) {
    const { table, recipe } = aggregator;
    const open = ids.slice(from, from + COPIED_AT_ONCE).flatMap((id) => table.find(id) ?? []);
    const writer = new SavedWriter(recipe !== undefined);
    open.forEach((session) => writer.add(session, prospects?.get(session.id)?.states));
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

export type SavedProspect = readonly [
  key: string,
  start: bigint,
  end: bigint,
  count: number,
  states: readonly Stored[],
];

export function saveProspect({ key, period, count, states }: Prospect): SavedProspect {
  return [key, period.start, period.end, count, states];
}

export function loadProspect(recipe: Recipe, [key, start, end, count, states]: SavedProspect): Prospect {
  const { values } = Maker.of(recipe).merged([{ key, states, recipe, lookedUp: [] }]);
  return { key, period: { start: BigInt(start), end: BigInt(end) }, count, values, states };
}
