import { setTimeout as delay } from 'node:timers/promises';

import Database from 'libsql';

import type { NodePage } from '../engine/model/api/topologies';

import { options } from './harness/options';
import { figure, percentile, timedMs, type Row, type Suite } from './harness/report';
import { Served, SOLUTION } from './harness/served';

const LOAD_BATCH = 10_000;
const CHANGED = 1000;
const REFRESHES = 11;
const FEED_SECONDS = 20;
const FEED_BATCH = 500;
const FEED_EVERY_MS = 50;
const LEVELS = ['cabinet', 'district', 'region'];

const DEFINITION = {
  name: 'bench',
  streams: [{ name: 'events', retention: 0 }],
  topologies: [
    {
      name: 'network',
      stream: 'events',
      levels: [...['endpoint', ...LEVELS].map((name) => ({ name, key: name })), { name: 'all' }],
      kpis: [
        { name: 'traffic', op: 'sum', field: 'traffic', ignoreValues: [-1] },
        { name: 'latency', op: 'avg', field: 'latency' },
        { name: 'worst', op: 'max', field: 'latency' },
        { name: 'offline', op: 'pct', where: 'online == 0' },
        { name: 'batch', op: 'max', field: 'batch' },
      ],
    },
  ],
};

const OF_LEAVES = `sum(nullif(traffic, -1)) AS traffic, sum(latency) AS latency, count(*) AS n, max(latency) AS worst,
  sum(online = 0) AS offline, max(batch) AS batch`;
const OF_NODES = `sum(traffic) AS traffic, sum(latency) AS latency, sum(n) AS n, max(worst) AS worst,
  sum(offline) AS offline, max(batch) AS batch`;

/** Ways to recompute every level in SQL. Each gives the contents of a table for each level, the root last. */
const RECOMPUTATIONS = {
  'a GROUP BY over the leaves for each level': [
    ...LEVELS.map((level) => `SELECT ${level}, ${OF_LEAVES} FROM leaves GROUP BY ${level}`),
    `SELECT ${OF_LEAVES} FROM leaves`,
  ],
  'one GROUP BY in key order, and each level from the one below': [
    `SELECT cabinet, district, region, ${OF_LEAVES} FROM leaves GROUP BY cabinet`,
    `SELECT district, region, ${OF_NODES} FROM level0 GROUP BY district`,
    `SELECT region, ${OF_NODES} FROM level1 GROUP BY region`,
    `SELECT ${OF_NODES} FROM level2`,
  ],
};

type Report = Record<string, string | number>;
type Root = Record<'traffic' | 'batch', number>;

const leafCount = (): number => options.events ?? 1_000_000;

let seed = 1;
const random = (below: number): number => (seed = (seed * 48_271) % 2_147_483_647) % below;

/** 32 endpoints to a cabinet, 32 cabinets to a district, and 32 districts to a region. */
function reportOf(leaf: number, batch: number): Report {
  return {
    endpoint: `endpoint-${leaf}`,
    cabinet: `cabinet-${leaf >> 5}`,
    district: `district-${leaf >> 10}`,
    region: `region-${leaf >> 15}`,
    traffic: random(100_000) - 1,
    latency: random(5000) / 10,
    online: Number(random(50) > 0),
    batch,
  };
}

const randomReports = (count: number, batch: number): Report[] =>
  Array.from({ length: count }, () => reportOf(random(leafCount()), batch));

const bodyOf = (reports: readonly Report[]): Buffer =>
  Buffer.from(reports.map((report) => JSON.stringify(report)).join('\n'));

function send(served: Served, reports: readonly Report[]): Promise<void> {
  return served.send([bodyOf(reports)].values(), { lanes: 1 });
}

async function rootOf({ client }: Served): Promise<Root> {
  return (await client.call<NodePage>('GET', `${SOLUTION}/topologies/network/nodes`)).items[0]?.kpis as Root;
}

/** The same leaves in SQLite, in memory. */
class Baseline {
  private readonly database = new Database(':memory:');

  constructor() {
    this.database.exec(`CREATE TABLE leaves (endpoint, cabinet, district, region, traffic, latency, online, batch,
      PRIMARY KEY (cabinet, endpoint)) WITHOUT ROWID`);
  }

  put(reports: readonly Report[]): void {
    const insert = this.database.prepare('INSERT OR REPLACE INTO leaves VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
    this.database.transaction(() => reports.forEach((report) => insert.run(Object.values(report))))();
  }

  async recompute(levels: readonly string[]): Promise<Root> {
    levels.forEach((select, index) =>
      this.database.exec(`DROP TABLE IF EXISTS level${index}; CREATE TABLE level${index} AS ${select}`)
    );
    return this.database.prepare(`SELECT * FROM level${levels.length - 1}`).all()[0] as Root;
  }
}

/** From the first request until the root holds every leaf. */
async function load(served: Served, baseline: Baseline): Promise<number> {
  const bodies: Buffer[] = [];
  for (let first = 0; first < leafCount(); first += LOAD_BATCH) {
    const reports = Array.from({ length: LOAD_BATCH }, (_, index) => reportOf(first + index, 0));
    baseline.put(reports);
    bodies.push(bodyOf(reports));
  }
  const { traffic } = await baseline.recompute([`SELECT ${OF_LEAVES} FROM leaves`]);
  return timedMs(async () => {
    await served.send(bodies.values(), { lanes: 1 });
    if ((await rootOf(served)).traffic !== traffic) {
      throw new Error('The root is wrong after the load');
    }
  });
}

/** Both are timed from when the changes are stored until the root is read; Weir over HTTP. */
async function compareRefreshes(served: Served, baseline: Baseline): Promise<Row[]> {
  const weir: number[] = [];
  const ways = Object.entries(RECOMPUTATIONS).map(([name, levels]) => ({ name, levels, samples: [] as number[] }));
  for (let batch = 1; batch <= REFRESHES; batch++) {
    const reports = randomReports(CHANGED, batch);
    const roots: Root[] = [];
    baseline.put(reports);
    await send(served, reports);
    weir.push(await timedMs(async () => roots.push(await rootOf(served))));
    for (const { levels, samples } of ways) {
      samples.push(await timedMs(async () => roots.push(await baseline.recompute(levels))));
    }
    if (roots.some((root) => root.traffic !== roots[0]?.traffic || root.batch !== batch)) {
      throw new Error(`The roots differ: ${JSON.stringify(roots)}`);
    }
  }
  const weirMs = percentile(weir, 0.5);
  return [
    { measure: 'refresh after 1,000 changed leaves', figure: figure(weirMs, 'ms') },
    ...ways.map(({ name, samples }) => {
      const sqliteMs = percentile(samples, 0.5);
      return {
        measure: `SQLite: ${name}`,
        figure: `${figure(sqliteMs, 'ms')}, ${figure(sqliteMs / weirMs, 'times')} as long`,
      };
    }),
  ];
}

/** The longest time from when a batch was due to be sent until a reader saw it in the root. */
async function worstLagMs(served: Served): Promise<number> {
  const batches = (FEED_SECONDS * 1000) / FEED_EVERY_MS;
  const first = REFRESHES + 1;
  const startedAt = performance.now();
  const dueAt = (batch: number): number => startedAt + (batch - first) * FEED_EVERY_MS;

  const feed = async (): Promise<void> => {
    for (let batch = first; batch < first + batches; batch++) {
      await delay(Math.max(0, dueAt(batch) - performance.now()));
      await send(served, randomReports(FEED_BATCH, batch));
    }
  };
  let worstMs = 0;
  const watch = async (): Promise<void> => {
    for (let seen = REFRESHES; seen < first + batches - 1; await delay(2 * FEED_EVERY_MS)) {
      const { batch } = await rootOf(served);
      worstMs = Math.max(worstMs, performance.now() - dueAt(seen + 1));
      seen = batch;
    }
  };
  await Promise.all([feed(), watch()]);
  return worstMs;
}

const wallAndCpu = (wallMs: number, cpuSeconds: number): string =>
  `${figure(wallMs / 1000, 's')}, with ${figure(cpuSeconds, 's')} of processor time`;

/** 1M leaves, 5 levels and 5 KPIs. */
export const topologySuite: Suite = (folder) =>
  Served.with(folder, JSON.stringify(DEFINITION), async (served) => {
    const baseline = new Baseline();
    const idleCpuSeconds = served.child.usage.cpuSeconds;
    const loadMs = await load(served, baseline);
    const loadCpuSeconds = served.child.usage.cpuSeconds - idleCpuSeconds;

    const refreshes = await compareRefreshes(served, baseline);
    const cpuSecondsBefore = served.child.usage.cpuSeconds;
    const lagMs = await worstLagMs(served);
    const cpuShare = (served.child.usage.cpuSeconds - cpuSecondsBefore) / FEED_SECONDS;
    const before = await rootOf(served);
    const { peakBytes } = served.child.usage;
    await served.kill();
    const restartMs = await timedMs(async () => {
      await served.start();
      if ((await rootOf(served)).traffic !== before.traffic) {
        throw new Error('The root differs after the restart');
      }
    });
    return [
      { measure: 'from the first leaf sent to the root', figure: wallAndCpu(loadMs, loadCpuSeconds) },
      ...refreshes,
      { measure: 'the root behind at 10,000 updates a second, at worst', figure: figure(lagMs, 'ms') },
      { measure: 'processor time for each second of those updates', figure: figure(cpuShare, 's') },
      {
        measure: 'from a start after kill -9 to the root',
        figure: wallAndCpu(restartMs, served.child.usage.cpuSeconds),
      },
      { measure: 'peak memory', figure: figure(Math.max(peakBytes, served.child.usage.peakBytes) / 1e6, 'MB') },
    ];
  });
