import type { Random } from './random';

export const SOLUTION = 'simulated';

/** Events are `{ id, k, v, u, t }`. Every aggregator gives `k` and `v` too, so that any function may follow any other. */
export const KEYS = ['a', 'b', 'c', 'd'];

/** Every aggregate has these beside its sum. */
const USUAL_VALUES = ['count', 'first', 'last'];

/** `distinct` is stored in chunks. */
export const OPTIONAL_VALUES = ['max', 'distinct'];

export const LEAF_KEYS = [['k'], ['k'], ['k', 'u'], ['id']];

export const SCRIPT = `
  function onEvent(event, session) {
    session.data.v = decimal.add(session.data.v ?? 0, event.v ?? 0);
    if (event.u === 'z') return session.discard();
    if (session.meta.count >= 4) return session.flush();
    if (event.u === 'y') return session.push();
    session.setTimeout(15000);
  }
  function onTimeout(session) {
    if (session.meta.count === 3) throw new Error('stuck');
    session.flush();
  }`;

/** It drops one revision of a result in three, and lets the next pass. */
export const FICKLE_FILTER = 'k != "c" and (meta.count ?? 1) % 3 != 0';

/** Few results are revised by chance. In this draft most aggregates close by their period alone, and soon. */
export function favourRevisions({ streams }) {
  for (const { uid, aggregate } of streams.flatMap(({ functions }) => functions)) {
    if (aggregate && uid % 4 !== 0) {
      Object.assign(aggregate, { period: aggregate.period ?? 'minute', close: {}, grace: '1s', maxWait: '10s' });
    }
  }
  streams.flatMap(({ functions }) => functions).forEach((each) => (each.filter &&= FICKLE_FILTER));
}

export function closeRules(random: Random) {
  return {
    idle: random.maybe(45, ['4s', '10s', '40s']),
    maxAge: random.maybe(20, ['15s', '50s']),
    at: random.maybe(10, ['* * * * *']),
    count: random.maybe(20, [2, 5]),
    when: random.maybe(15, ['v >= 15']),
    batchEnd: random.maybe(12, [true]),
  };
}

/** A part keeps its `uid` through renames. Only the model is told of it: the engine has to find out. */
export function identity(random: Random, prefix: string) {
  const uid = random.below(1e9);
  return { uid, name: `${prefix}_${uid}` };
}

export function randomValue(random: Random, op: string) {
  return { ...identity(random, op), op, field: op === 'distinct' ? 'u' : 'v' };
}

function values(random: Random) {
  const ops = [...USUAL_VALUES, ...OPTIONAL_VALUES.filter(() => random.chance(60))];
  return [{ ...randomValue(random, 'sum'), name: 'v' }, ...ops.map((op) => randomValue(random, op))];
}

export function waits(random: Random) {
  return { grace: random.maybe(50, ['1s', '5s', '45s']), maxWait: random.maybe(50, ['10s', '2m']) };
}

function group(random: Random) {
  return random.pick([['k'], ['k'], ['k'], ['k', 'u'], ['k', 'u'], []]);
}

function window(random: Random) {
  const shared = { partitionBy: group(random), distinctBy: random.maybe(25, ['u']) };
  return random.pick([
    { type: 'time', size: random.pick([10, 30]), unit: 'seconds', ...waits(random), ...shared },
    { type: 'count', size: random.pick([1, 3]), ...shared },
    { type: 'countWithDelay', size: 2, delaySize: 8, unit: 'seconds', ...shared },
  ]);
}

export const SETTINGS = {
  filter: () => 'k != "c"',
  require: () => 'k != "d"',
  map: () => ({ v: 'v * 2' }),
  lookup: (random: Random) => ({ table: 'plans', by: ['k'], fields: ['plan'], optional: random.chance(40) }),
  deduplicate: (random: Random) => ({ by: random.pick([['id'], ['k', 'v']]), within: random.pick(['20s', '1d']) }),
  aggregate: (random: Random) => ({
    groupBy: group(random),
    period: random.maybe(50, ['10s', 'minute']),
    values: values(random),
    close: closeRules(random),
    ...waits(random),
  }),
  window,
  script: (random: Random) => ({ groupBy: group(random), code: SCRIPT }),
};

const WEIGHTS = { filter: 1, require: 2, map: 2, lookup: 2, deduplicate: 3, aggregate: 7, window: 4, script: 1 };

export function kindOf(definition) {
  return Object.keys(SETTINGS).find((kind) => kind in definition);
}

export function randomFunction(random: Random, kind = random.weighted(WEIGHTS)) {
  return { ...identity(random, kind), [kind]: SETTINGS[kind](random) };
}

export function randomBranch(random: Random, source) {
  return {
    ...identity(random, 'branch'),
    from: source.uid,
    functions: random.list(0, 2, () => randomFunction(random)),
  };
}

export function randomKpi(random: Random, op: string) {
  return { ...identity(random, op), op, field: 'v' };
}

export function randomTopology(random: Random, stream, leafKey = random.pick(LEAF_KEYS)) {
  const levels = [
    { ...identity(random, 'leaf'), key: leafKey },
    ...(random.chance(50) ? [{ ...identity(random, 'parent'), key: ['k'] }] : []),
    identity(random, 'root'),
  ];
  const kpis = ['sum', 'max', 'count'].map((op) => randomKpi(random, op));
  return { ...identity(random, 'topology'), stream: stream.uid, levels, kpis };
}

/** A draft is a definition whose parts have a `uid`, and refer to each other by it. Its first stream takes the events. */
export function randomDraft(random: Random) {
  const functions = random.list(1, 3, () => randomFunction(random));
  if (random.chance(35)) {
    // As in billing: copies are dropped first, and what follows may reject the event.
    functions.splice(0, random.below(4), { ...identity(random, 'once'), deduplicate: { by: ['id'], within: '1d' } });
  }
  const streams = [{ ...identity(random, 'main'), time: { field: random.maybe(70, ['t']) }, functions }];
  random.list(0, 2, () => streams.push(randomBranch(random, random.pick([streams[0], streams.at(-1)]))));
  const topologies = random.list(0, 1, () => randomTopology(random, random.pick(streams)));
  if (random.chance(35)) {
    // Groups that are finer than a leaf seldom come about by chance.
    const finer = randomFunction(random, 'aggregate');
    Object.assign(finer.aggregate, { groupBy: ['k', 'u'], period: random.maybe(60, ['minute']) });
    streams[0].functions = functions.filter((each) => !each.aggregate && !each.window && !each.script);
    streams.push({ ...randomBranch(random, streams[0]), functions: [finer] });
    const topology = randomTopology(random, streams.at(-1), ['k']);
    topology.kpis.push({ ...randomKpi(random, 'sum'), field: finer.aggregate.values[1].uid });
    topologies.push(topology);
  }
  return { streams, topologies };
}

/** Gives a draft an aggregate of its events, with more after it. */
export function withChain(draft, random: Random) {
  const others = () =>
    random.list(0, 2, () =>
      randomFunction(random, random.pick(['filter', 'filter', 'require', 'map', 'lookup', 'deduplicate']))
    );
  const aggregating = (source, before) => ({
    ...identity(random, 'chain'),
    from: source.uid,
    functions: [...before, randomFunction(random, 'aggregate'), ...others()],
  });
  const [main] = draft.streams;
  main.functions = main.functions.filter((each) => !each.window && !each.script);
  const first = aggregating(main, []);
  const second = random.chance(70) ? aggregating(first, others()) : randomBranch(random, first);
  draft.streams.push(first, second);
  draft.topologies.push(randomTopology(random, random.pick([first, second]), ['k']));
  return draft;
}

/** What a user would write. */
export function definitionOf(draft) {
  const values = draft.streams.flatMap(({ functions }) => functions.flatMap((each) => each.aggregate?.values ?? []));
  const written = (key: string, value) => {
    if (key === 'from' || key === 'stream') {
      return draft.streams.find(({ uid }) => uid === value).name;
    }
    if (key === 'field' && typeof value === 'number') {
      return values.find(({ uid }) => uid === value)?.name ?? 'gone';
    }
    if (key === 'values') {
      return Object.fromEntries(value.map(({ name, ...settings }) => [name, settings]));
    }
    return ['uid', 'isRestored', 'sharesName'].includes(key) ? undefined : value;
  };
  return JSON.parse(JSON.stringify({ name: SOLUTION, ...draft }, written));
}

/** Whole seconds, so that events often fall exactly on a bound or exactly `idle` apart. */
export function randomEvent(random: Random, nowMs: number) {
  const lateSeconds = random.pick([2, 20, 20, 90, 4000]);
  const time = new Date(nowMs - (nowMs % 1000) + (3 - random.below(lateSeconds)) * 1000).toISOString();
  return {
    id: random.maybe(97, [random.below(30)]),
    k: random.maybe(97, [...KEYS, 'a', 'a']),
    v: random.chance(4) ? 'oops' : random.maybe(95, [random.below(100) / 10]),
    u: random.maybe(90, ['p', 'p', 'q', 'q', 'r', 'y', 'z']),
    t: random.chance(2) ? 'soon' : time,
  };
}
