import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';

import { expectPublishedTotals, totalsOf } from '../data/testing/census';
import { dataFile, definitionFile, exactSum } from '../data/testing/ways';
import { jsonLines, tempFolder, until, weir } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

import { Cluster, type Engine, PATIENCE_MS, persistently } from './testing/cluster';
import { LIVE, Load } from './testing/load';

const FAILOVER_AFTER_S = 5;

const AIRLINE = `name: airline
streams:
  - name: flights
    time: { field: dep_ts, zone: America/New_York }
    functions:
      - name: by-aircraft
        aggregate:
          groupBy: [carrier, tailnum]
          period: day
          values:
            flights: { op: count }
            miles: { op: sum, field: distance }
            delay: { op: max, field: dep_delay }
      - name: by-carrier
        aggregate:
          groupBy: carrier
          period: day
          values:
            flights: { op: sum, field: flights }
            miles: { op: sum, field: miles }
            aircraft: { op: distinct, field: tailnum }
            delay: { op: avg, field: delay }
`;

/** Preloaded, it makes an engine's main thread stand still on a signal, until the file "stalled" is gone. */
const STALL = `process.on('SIGUSR2', () => {
  while (require('node:fs').existsSync(__dirname + '/stalled')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
});`;

const [HEADER, ...FLIGHTS] = readFileSync(dataFile('flights'), 'utf8').trimEnd().split('\n');
const FLIGHT_SLICES = 6;

const sorted = (results) => results.map((result) => JSON.stringify(result)).sort();

/** Through every failure below, in order, the same flights and the same load go on. */
describe('a cluster of three engines, with a backfill and a live load', () => {
  let cluster: Cluster;
  let load: Load;
  let slicesSent = 0;
  let paused: Engine | undefined;
  const seconds: Record<string, string> = {};
  const files = tempFolder({ 'airline.yaml': AIRLINE, 'live.yaml': LIVE, 'stall.js': STALL, stalled: '' });

  const awake = () => cluster.engines.filter((each) => each !== paused);
  const call = (method, url, options = {}) => persistently(() => awake()[0].client.call(method, url, options));

  async function sendFlights(via: Engine): Promise<void> {
    const [number, size] = [slicesSent++, Math.ceil(FLIGHTS.length / FLIGHT_SLICES)];
    const body = [HEADER, ...FLIGHTS.slice(number * size, (number + 1) * size)].join('\n');
    const options = { idempotencyKey: `slice-${number}`, backfill: 'march' };
    await persistently(() => via.client.sendEvents('airline', 'flights', { body, contentType: 'text/csv' }, options));
  }

  /** Waits until the load has got on, and all that it had sent by then has reached the first aggregator. */
  async function flowing(): Promise<void> {
    const target = load.events.length + 1000;
    await until(() => load.events.length >= target, PATIENCE_MS);
    await until(async () => {
      const [once, byMeter] = (await call('GET', '/v1/solutions/live/streams')).items[0].functions;
      return once.events.duplicate + byMeter.events.in >= target;
    }, PATIENCE_MS);
  }

  /** Does the harm with a slice of flights under way, and notes how long it takes until `engines` run everything. */
  async function survive(what: string, harm: () => unknown, engines: () => Engine[]): Promise<void> {
    const sending = sendFlights(engines()[0]);
    const startedAtMs = performance.now();
    await harm();
    await cluster.settled(engines());
    seconds[what] = ((performance.now() - startedAtMs) / 1000).toFixed(1);
    await Promise.all([sending, flowing()]);
  }

  async function homeEngine(): Promise<Engine> {
    const { home } = await cluster.runners(cluster.engines[0]);
    return cluster.engines.find(({ url }) => url === home) ?? homeEngine();
  }

  beforeAll(async () => {
    cluster = await Cluster.start({ WEIR_PARTITIONS: '8', WEIR_FAILOVER_AFTER: `${FAILOVER_AFTER_S}s` });
    await Promise.all([cluster.join(), cluster.join(), cluster.join()]);
    await cluster.settled();
    const definitions = { airline: AIRLINE, live: LIVE, census: readFileSync(definitionFile('counties'), 'utf8') };
    for (const [name, text] of Object.entries(definitions)) {
      await persistently(() => cluster.engines[0].client.putSolution(name, text));
    }
    const counties = await cluster.engines[1].weir(['send', 'census', dataFile('counties')]);
    expect(counties).toMatchObject({ code: 0 });
    load = new Load(cluster);
    await Promise.all([sendFlights(cluster.engines[2]), flowing()]);
  }, 3 * PATIENCE_MS);

  afterAll(async () => {
    await load?.stop();
    const lines = Object.entries(seconds).map(([what, taken]) => `  ${what}: ${taken} s\n`);
    process.stdout.write(
      `Until every partition ran again, with a group time-out of ${FAILOVER_AFTER_S} s:\n${lines.join('')}`
    );
  });

  let hasFailed = false;
  function step(name: string, run: () => Promise<void>): void {
    const runInTurn = async () => {
      expect({ anEarlierStepFailed: hasFailed }).toEqual({ anEarlierStepFailed: false });
      hasFailed = true;
      await cluster.withLogs(run);
      hasFailed = false;
    };
    it(name, runInTurn, 3 * PATIENCE_MS);
  }

  step('goes on when the engine that runs home is killed with -9', async () => {
    const victim = await homeEngine();
    await survive(
      'kill -9',
      () => victim.stop('SIGKILL'),
      () => cluster.engines.filter((each) => each !== victim)
    );
  });

  step('gives a share to a fourth engine that joins', async () => {
    await survive(
      'an engine joins',
      () => cluster.join([], { NODE_OPTIONS: `--require ${path.join(files, 'stall.js')}` }),
      () => cluster.engines
    );
  });

  step('goes on while the main thread of an engine stands still, and takes the engine back', async () => {
    paused = cluster.engines.at(-1);
    paused.command.child.kill('SIGUSR2');
    await cluster.settled(awake());
    paused = undefined;
    rmSync(path.join(files, 'stalled'));
    await cluster.settled();
  });

  step('goes on while an engine is paused past its group time-out, and takes it back', async () => {
    const victim = (paused = await homeEngine());
    await survive('a pause', () => victim.command.child.kill('SIGSTOP'), awake);
    victim.command.child.kill('SIGCONT');
    paused = undefined;
    await cluster.settled();
    await flowing();
    expect(victim.command.stderr).toContain('Leaving the partition home');
  });

  step('goes on while the broker is away, and after it has restarted', async () => {
    await cluster.kafka.stop();
    await Promise.all([sendFlights(cluster.engines[0]), flowing()]);
    await cluster.kafka.start();
    // Only a group that works again can hand this engine's partitions on.
    await cluster.engines[0].stop('SIGTERM');
    await cluster.settled();
    await flowing();
  });

  step('goes on after the database has crashed and restarted', async () => {
    await cluster.postgres.stop();
    await until(async () => (await fetch(`${cluster.engines[0].url}/readyz`)).status === 503);
    await survive(
      'a restart of the database',
      () => cluster.postgres.start(),
      () => cluster.engines
    );
  });

  step("ends the backfill with exactly a single engine's results", async () => {
    expect(slicesSent).toBe(FLIGHT_SLICES);
    await call('POST', '/v1/solutions/airline/backfills/march/end');
    const single = await serveEngine();
    await single.weir(['apply', path.join(files, 'airline.yaml')]);
    await single.weir(['send', 'airline', dataFile('flights'), '--backfill']);

    const read = async (ask) => {
      const { items } = await ask('GET', '/v1/solutions/airline/streams/flights/results?limit=10000');
      const [{ received, results, functions }] = (await ask('GET', '/v1/solutions/airline/streams')).items;
      return {
        items,
        ids: new Set(items.map(({ meta }) => meta.id)).size,
        results: sorted(items.map(({ meta: { id, key, ...meta }, ...values }) => ({ ...values, meta }))),
        counts: [received, results, functions.map(({ lastEventAt, ...counts }) => counts)],
        rejected: (await ask('GET', '/v1/solutions/airline/streams/flights/rejected?limit=10000')).items.length,
      };
    };
    const { items, ...found } = await read(call);
    const { items: _, ...expected } = await read((method, url) => single.client.call(method, url));
    expect(found).toEqual(expected);
    expect([found.ids, found.rejected, exactSum(items.map(({ miles }) => miles))]).toEqual([453, 861, '28624672']);
  });

  step("gives a single engine's results for the live load, through its revisions", async () => {
    await load.stop();
    const targets = ['by-meter', 'by-site'].map((name) => ({ stream: 'readings', function: name }));
    await call('POST', '/v1/solutions/live/sessions/flush', { json: { targets } });
    const { items } = await call('GET', '/v1/solutions/live/streams/readings/results?limit=10000');

    const input = load.events.map((event) => JSON.stringify(event)).join('\n');
    const single = await weir(['run', path.join(files, 'live.yaml'), '-', '--format', 'ndjson'], { input });
    const wholes = (results) => sorted(results.map(({ meta, ...values }) => ({ ...values, start: meta.start })));
    expect(wholes(items)).toEqual(wholes(jsonLines(single.stdout)));
    expect(Number(exactSum(items.map(({ readings }) => readings)))).toBe(new Set(load.events).size);
  });

  step('has kept each event of the live load once, and does not guess at their fates', async () => {
    const { stdout } = await cluster.engines[0].weir(['events', 'live']);
    expect(sorted(jsonLines(stdout).map(({ event }) => event))).toEqual(sorted(load.events));

    const [{ meta }] = (await call('GET', '/v1/solutions/live/streams/readings/results?limit=1')).items;
    const refused = await cluster.engines[0].weir(['events', 'live', '--result', meta.key]);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('does not note which of them counted')]);
  });

  step('still gives the published totals of the counties', async () => {
    expectPublishedTotals(await persistently(() => totalsOf(cluster.engines[0])));
  });
});
