import { equal } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import type { FrameJson } from '../../engine/grafana/frames/decode';
import { type PluginProcess, launchPlugin } from '../../engine/grafana/host';
import { DATA_SOURCE, executablePath } from '../../engine/grafana/layout';
import { HOUR_MS } from '../../engine/model/duration';
import type { QuerySource } from '../../engine/model/query/query';
import { type Served, TARGETS, TOKEN } from '../harness/served';
import { usageOf } from '../harness/usage';

import { END_MS, HOURS, METERS, definitionWith, readingAt, readingBatches, totalWattHours } from './readings';
import type { Interface, Trial } from './trial';

const RESULTS = METERS * HOURS;
const STREAM = { solution: 'bench', stream: 'events' };
const READINGS = { ...STREAM, values: ['readings'] };
const KPIS = { queryType: 'kpis', solution: 'bench', topology: 'grid', kpis: ['readings'] } satisfies QuerySource;

const TOPOLOGY = {
  name: 'grid',
  stream: 'events',
  levels: [{ name: 'meter', key: 'meter' }, { name: 'site', key: 'site' }, { name: 'all' }],
  kpis: [{ name: 'readings', op: 'sum', field: 'readings' }],
};

type Measure = (frames: FrameJson[]) => number;

const rowCount: Measure = (frames) => frames.reduce((rows, { data }) => rows + (data.values[0]?.length ?? 0), 0);

const sum: Measure = (frames) =>
  frames
    .flatMap(({ schema, data }) => data.values.filter((_, index) => schema.fields[index]?.type === 'number').flat())
    .reduce((total: number, value) => total + Number(value), 0);

const wattHours: Measure = (frames) => Math.round(1000 * sum(frames));

const numberCount: Measure = (frames) =>
  frames.flatMap(({ schema }) => schema.fields).filter(({ type }) => type === 'number').length;

/** What is asked, how often, and what the answer must come to. */
const QUERIES: Array<[title: string, query: QuerySource, times: number, measure: Measure, right: number]> = [
  ['current', { queryType: 'metrics' }, 200, sum, METERS],
  ['10 rows', { queryType: 'sessions', ...STREAM, limit: 10 }, 50, rowCount, 10],
  ['2,000 rows', { queryType: 'sessions', ...STREAM, limit: METERS }, 10, rowCount, METERS],
  ['one series', { queryType: 'sessionValues', ...READINGS, groupBy: [] }, 50, sum, METERS],
  ['2,000 series', { queryType: 'sessionValues', ...READINGS }, 5, sum, METERS],
  ['top 10', { queryType: 'periodSoFar', ...READINGS, top: 10 }, 20, sum, 10],
  ['10 rows', { queryType: 'results', ...STREAM, limit: 10 }, 5, rowCount, 10],
  ['10,000 rows', { queryType: 'results', ...STREAM, limit: 10_000 }, 3, rowCount, 10_000],
  [
    'one series',
    { queryType: 'resultValues', ...STREAM, values: ['kwh'], groupBy: [] },
    5,
    wattHours,
    totalWattHours(RESULTS),
  ],
  ['2,000 series', { queryType: 'resultValues', ...READINGS }, 3, sum, RESULTS],
  ['2,000 series', { queryType: 'sinceLastResult', ...STREAM }, 3, numberCount, METERS],
  ['the root', KPIS, 200, sum, METERS],
  ['2,000 leaves', { ...KPIS, level: 'meter' }, 5, sum, METERS],
  ['none', { queryType: 'connectors' }, 200, rowCount, 0],
  [
    '2,000 values',
    { queryType: 'variable', list: 'groupValues', solutions: ['bench'], streams: ['events'], field: 'meter' },
    5,
    rowCount,
    METERS,
  ],
  ['one flush', { queryType: 'annotations', actions: ['flush'] }, 200, rowCount, 1],
];

function launchDataSource({ folder, checkout }: Trial): Promise<PluginProcess> {
  const pluginDir = join(folder, 'plugin');
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build-backend.ts', pluginDir], { cwd: checkout });
  const env = { GF_PLUGIN_NODE_PATH: process.execPath, GF_PLUGIN_DATA_DIR: join(folder, 'plugin-data') };
  return launchPlugin({ executable: executablePath(pluginDir, DATA_SOURCE), env });
}

/** A result for each meter and past hour, and a session for each meter that is open now. */
async function fill(served: Served): Promise<void> {
  await served.send(readingBatches(RESULTS));
  await served.client.actOnSessions('bench', 'flush', { targets: TARGETS });
  const now = Array.from({ length: METERS }, (_, index) => JSON.stringify({ ...readingAt(index), at: Date.now() }));
  await served.send([Buffer.from(now.join('\n'))].values());
}

/** Through the data source's real backend process, over gRPC, as Grafana asks. */
export const queries: Interface = {
  name: 'queries',
  run: (trial) =>
    trial.withEngine(definitionWith({}, { topologies: [TOPOLOGY] }), async (served) => {
      await fill(served);
      const { url } = served;
      const caller = { orgId: 1, jsonData: { mode: 'external', url }, secureJsonData: { token: TOKEN, tokenUrl: url } };
      const range = { from: END_MS - HOURS * HOUR_MS, to: Date.now() };
      const backend = await launchDataSource(trial);
      try {
        for (const [title, query, times, measure, right] of QUERIES) {
          const ask = async (): Promise<void> => {
            const request = { ...range, queries: [{ ...query, refId: 'A', intervalMs: HOUR_MS, maxDataPoints: 1000 }] };
            const { error, frames = [] } = (await backend.queryData(caller, request)).results.A ?? {};
            equal(error ?? measure(frames), right, `${query.queryType}, ${title}: ${error ?? measure(frames)}`);
          };
          await ask();
          await trial.time(`Query \`${query.queryType}\`, ${title}`, served, times, async () => {
            const before = usageOf(backend.pid).cpuSeconds;
            for (let asked = 0; asked < times; asked += 1) {
              await ask();
            }
            return usageOf(backend.pid).cpuSeconds - before;
          });
        }
      } finally {
        await backend.stop();
      }
    }),
};
