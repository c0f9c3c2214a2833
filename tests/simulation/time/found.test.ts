import { MAIN, SOLUTION } from '../promise/definitions';
import { holdPromise } from '../promise/promise';

import { TIME } from './player';

const HOUR_MS = 3_600_000;
const DAY_ONE_MS = Date.UTC(2024, 0, 1);

const at = (hours: number) => new Date(DAY_ONE_MS + hours * HOUR_MS).toISOString();
const send = (...events) => ({
  type: 'send',
  events: events.map(([hours, fields]) => ({ k: 'a', t: at(hours), ...fields })),
});
const FLUSH = { type: 'flush' };
const RESTART = { type: 'restart' };

function definitionOf(...aggregates) {
  const functions = aggregates.map((settings, index) => ({
    name: `f${index}`,
    aggregate: { groupBy: ['k'], values: {}, ...settings },
  }));
  const stream = { name: MAIN, time: { field: 't', zone: 'UTC' }, keepEvents: '4000d', functions };
  return { name: SOLUTION, streams: [stream], topologies: [] };
}

const edit = (...aggregates) => ({ type: 'edit', definition: definitionOf(...aggregates) });

/** Each is a scenario that once failed, cut down. The clock starts ten days after hour 0. */
const FOUND = {
  'a sliding period that is worked out from the archive, beyond the filled steps, is followed by the rest': {
    settings: { sliceSize: 1 },
    definition: definitionOf({ period: '1d', every: '6h', fill: { for: '6h' } }),
    steps: [send([5]), FLUSH, RESTART, send([7, { k: 'c' }])],
  },
  "weir run fills up to the newest event, also where that event's own period began earlier": {
    definition: definitionOf({ period: 'day', anchor: 'since', fill: { for: '1d' } }),
    steps: [send([7, { since: at(6) }], [31, { k: 'b', since: at(0) }])],
  },
  'an open sliding period shows its level up to now, also where its steps were flushed early': {
    definition: definitionOf({
      period: '3d',
      every: 'day',
      fill: { for: '4d' },
      values: { x: { op: 'integral', field: 'v' } },
    }),
    steps: [send([205, { v: 2 }]), { type: 'pass', minutes: 600 }],
  },
  "a difference takes back a filled result's level once its value has become a `first`": {
    definition: definitionOf({ period: 'day', fill: { for: '1d' }, values: { x: { op: 'integral', field: 'v' } } }),
    steps: [
      send([5, { v: 2 }]),
      edit({ period: 'day', fill: { for: '1d' }, values: { x: { op: 'first', field: 'v' } } }),
    ],
  },
  'a late event revises a sliding period whose value had another operation': {
    definition: definitionOf({ period: '3d', every: 'day', values: { x: { op: 'increase', field: 'v' } } }),
    steps: [
      send([30, { v: 7 }]),
      edit({ period: '3d', every: 'day', values: { x: { op: 'sum', field: 'v' } } }),
      send([5, { v: 1 }]),
      FLUSH,
    ],
  },
};

it.each(Object.entries(FOUND))('%s', async (_, { steps, ...rest }) => {
  steps.flatMap(({ events = [] }) => events).forEach((event, index) => (event.n = index + 1));
  const scenario = {
    startMs: Date.parse(at(240)),
    tables: {},
    ...rest,
    steps: [...steps, { type: 'check', limit: 1000 }],
  };

  await expect(holdPromise(0, 1, undefined, { ...TIME, scenarioOf: () => scenario })).resolves.toBeUndefined();
});
