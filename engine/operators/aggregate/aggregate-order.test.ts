import fc from 'fast-check';

import { asDecoded } from '../../batch/events';
import { solutionSchema } from '../../model/definition/solution';
import { OfflineRun } from '../../solution/offline';

const START_MS = Date.UTC(2024, 5, 1);

const events = fc.array(fc.record({ k: fc.constantFrom('a', 'b'), second: fc.nat(90), v: fc.nat(99), u: fc.nat(3) }), {
  maxLength: 25,
});
const inTwoOrders = events.chain((all) =>
  fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length }))
);
const seconds = (...lengths) => fc.constantFrom(undefined, ...lengths);

function resultsOf(sent, period, idle) {
  const values = {
    sum: { op: 'sum', field: 'v' },
    first: { op: 'first', field: 'v' },
    last: { op: 'last', field: 'v' },
    kinds: { op: 'distinct', field: 'u' },
  };
  const aggregate = { groupBy: 'k', period: period && `${period}s`, close: { idle: idle && `${idle}s` }, values };
  const streams = [{ name: 's', time: { field: 't' }, functions: [{ name: 'f', aggregate }] }];
  const results = [];
  const run = new OfflineRun(solutionSchema.parse({ name: 'test', streams }), {
    tables: new Map(),
    nowMs: START_MS,
    onResult: (_, { data: { meta, ...rest } }) =>
      results.push({ ...rest, count: meta.count, from: (Date.parse(meta.firstEventAt) - START_MS) / 1000 }),
  });
  run.send('s', asDecoded(sent.map((event) => ({ ...event, t: START_MS + event.second * 1000 }))));
  run.end();
  return results.sort((one, other) => one.k.localeCompare(other.k) || one.from - other.from);
}

/** Sorts the events, and cuts them wherever the group or the period changes or the gap is long enough. */
function naiveResultsOf(sent, period = Infinity, idle = Infinity) {
  const sessions = [];
  const sorted = sent.toSorted((one, other) => one.k.localeCompare(other.k) || one.second - other.second);
  sorted.forEach((event, index) => {
    const before = sorted[index - 1];
    const goesOn =
      before?.k === event.k &&
      event.second - before.second < idle &&
      Math.floor(event.second / period) === Math.floor(before.second / period);
    (goesOn ? sessions.at(-1) : sessions[sessions.push([]) - 1]).push(event);
  });
  return sessions.map((session) => ({
    k: session[0].k,
    sum: session.reduce((sum, { v }) => sum + v, 0),
    first: session[0].v,
    last: session.at(-1).v,
    kinds: new Set(session.map(({ u }) => u)).size,
    count: session.length,
    from: session[0].second,
  }));
}

it('makes the same sessions by period and idle in any order of arrival', () => {
  const property = fc.property(inTwoOrders, seconds(10, 30), seconds(1, 5, 12), (orders, period, idle) => {
    for (const order of orders) {
      expect(resultsOf(order, period, idle)).toEqual(naiveResultsOf(order, period, idle));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
