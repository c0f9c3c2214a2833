import type { Aggregator } from '../../sessions/aggregator';
import { stringifyJson } from '../../values/json';

import type { Bench } from './bench';
import { inSlices, sessionsIn } from './cells';
import { type Changes, type SessionState, stateOf } from './changes';
import type { Span } from './span';

/** The open sessions that a correction may change: those of some times, and if it is known, of some groups. */
export interface Watched {
  span: Span;
  groups: ReadonlySet<string> | undefined;
}

/** By id, with the values that Inspect shows: those that go on from earlier periods. */
export async function statesOf(
  bench: Bench,
  aggregate: Aggregator,
  { span, groups }: Watched
): Promise<Map<number, SessionState>> {
  const states = new Map<number, SessionState>();
  await inSlices(bench, sessionsIn(aggregate, span), (session) => {
    void ((groups?.has(session.key) ?? true) && states.set(session.id, stateOf(aggregate, session)));
  });
  const { outlook } = aggregate;
  for (const slice of outlook?.changesValues ? outlook.ofSessions(states.keys(), bench.context.nowMs) : []) {
    for (const [id, { values }] of await bench.load(slice)) {
      (states.get(id) as SessionState).values = stringifyJson(values);
    }
    await bench.pause();
  }
  return states;
}

export function addDifferences(
  changes: Changes,
  aggregate: Aggregator,
  before: ReadonlyMap<number, SessionState>,
  after: ReadonlyMap<number, SessionState>
): void {
  after.forEach((state, id) => changes.addSession(aggregate, before.get(id), state));
  before.forEach((state, id) => aggregate.table.find(id) || changes.addSession(aggregate, state, undefined));
}
