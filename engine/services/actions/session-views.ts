import type { SessionView } from '../../model/api/sessions';
import type { Aggregator } from '../../sessions/aggregator';
import { type ListRequest, type Listing, listSessions, valueSortedBy } from '../../sessions/listing';
import type { Load } from '../../sessions/outlook';
import { sessionTest } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import { viewOf, withProspect } from '../../sessions/views';
import type { Value } from '../../values/value';

/** Each shows the values that its result would have now. */
export async function viewsOf(
  aggregator: Aggregator,
  sessions: readonly Session[],
  nowMs: number,
  load: Load
): Promise<SessionView[]> {
  const { outlook } = aggregator;
  const views = new Map(sessions.map((session) => [session.id, viewOf(aggregator, session, nowMs)]));
  for (const slice of outlook?.changesValues ? outlook.ofSessions([...views.keys()], nowMs) : []) {
    for (const [id, prospect] of await load(slice)) {
      views.set(id, withProspect(aggregator, views.get(id) as SessionView, prospect));
    }
  }
  return [...views.values()];
}

export async function pageOf(
  aggregator: Aggregator,
  request: ListRequest,
  nowMs: number,
  load: Load
): Promise<Listing<SessionView>> {
  const sortValues = await sortValuesOf(aggregator, request, nowMs, load);
  const { entries, ...rest } = listSessions(aggregator, request, nowMs, sortValues);
  const sessions = entries.map(({ session }) => session);
  const views = await viewsOf(aggregator, sessions, nowMs, load);
  return { ...rest, entries: entries.map((each, at) => ({ ...each, session: views[at] as SessionView })) };
}

/** By id, if the list is sorted by a value that a session alone does not give. */
async function sortValuesOf(
  aggregator: Aggregator,
  { sort, filter }: ListRequest,
  nowMs: number,
  load: Load
): Promise<Map<number, Value> | undefined> {
  const { outlook, journal, table } = aggregator;
  const name = valueSortedBy(aggregator, sort);
  if (name === undefined || !outlook?.changesValues) {
    return undefined;
  }
  const matches = sessionTest(aggregator, filter);
  function* ids(): Generator<number> {
    for (const session of journal.between(0, table.lastId)) {
      // No session has the id 0, and passing it over still counts towards a slice.
      yield matches(session) ? session.id : 0;
    }
  }
  const values = new Map<number, Value>();
  for (const slice of outlook.ofSessions(ids(), nowMs)) {
    (await load(slice)).forEach((prospect, id) => values.set(id, prospect.values[name] ?? null));
  }
  return values;
}
