import { asDecoded } from '../batch/events';
import { solutionSchema } from '../model/definition/solution';
import { SavedWriter } from '../sessions/table/saved-sessions';
import { restoreSessions } from '../sessions/trash';
import { sendInRuns } from '../streams/input';

import { Solution } from './solution';

const DAY_AFTER_MS = Date.UTC(2024, 5, 2);

test("a session that is brought back behind a backfill's end leaves straight after it, though the clock goes back", () => {
  const functions = [{ name: 'f', aggregate: { groupBy: 'k', period: 'minute' } }];
  const definition = solutionSchema.parse({ name: 'test', streams: [{ name: 's', time: { field: 't' }, functions }] });
  const solution = new Solution(definition, { tables: new Map(), stateIdOf: (path) => path.join() });
  const { agenda, aggregators } = solution;
  const [aggregator] = aggregators;
  const released = [];
  const outlet = {
    results: (_, { events, rows }) =>
      rows.forEach((row) => released.push([events.data(row).k, events.data(row).meta.reason])),
  };
  const turnAt = (hours, backfill = null) => ({
    nowMs: DAY_AFTER_MS + hours * 3_600_000,
    backfill,
    outlet,
    exchange: solution.exchange,
  });

  agenda.hearFrom('june', DAY_AFTER_MS);
  const events = asDecoded([...'abc'].map((k) => ({ k, t: '2024-06-01T00:00:00Z' })));
  Array.from(sendInRuns(solution.stream('s'), events, turnAt(0, 'june'), { length: Infinity }));
  const first = aggregator.table.find(1);
  const writer = new SavedWriter();
  writer.add(first);
  const trash = [writer.saved];
  aggregator.close(first, 'deleted');

  agenda.endBackfill('june', 'operator', turnAt(3).nowMs);
  agenda.work(turnAt(3), 0.1);
  restoreSessions(aggregator, aggregator, trash, turnAt(3));
  solution.tick(turnAt(3), 100);
  expect(released).toEqual([]);

  agenda.work(turnAt(2), 100);
  solution.tick(turnAt(2), 100);
  expect(released).toEqual([
    ['b', 'end'],
    ['c', 'end'],
    ['a', 'timeout'],
  ]);
});
