import { DAY_MS, HOUR_MS, MINUTE_MS } from '../engine/model/duration';
import { Recording, siteNamed } from '../engine/services/topology/testing/recording';
import { SqliteStore } from '../engine/store/sqlite/sqlite-store';

import { options } from './harness/options';
import { figure, medianMs, type Row, type Suite } from './harness/report';

const START_MS = Date.UTC(2024, 0);
const END_MS = START_MS + 365 * DAY_MS;
const OUTAGE_MS = START_MS + 40 * DAY_MS;

let seed = 1;
const random = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

/** Two that seldom change, and three that are noise. */
const KPIS: Record<string, (atMs: number) => number> = {
  availability: (atMs) => (atMs === OUTAGE_MS ? 0 : 100),
  offline: () => Number(random() < 0.02),
  traffic: () => Math.floor(random() * 1e9),
  latency: () => 20 + 10 * random(),
  worst: () => Math.floor(random() * 5000) / 10,
};

/** A step's size hardly depends on how many samples it has, so those that will have expired are taken less often. */
function intervalAt(atMs: number): number {
  const ageDays = (END_MS - atMs) / DAY_MS;
  return ageDays > 91 ? 6 * HOUR_MS : ageDays > 7 ? 20 * MINUTE_MS : MINUTE_MS;
}

/** A year of five KPIs under the default settings. `--events` is the number of nodes. */
export const historySuite: Suite = async (folder) => {
  const nodes = Array.from({ length: options.events ?? 500 }, (_, at) => siteNamed(`cabinet-${1_000_000 + 37 * at}`));
  const store = new SqliteStore(folder);
  const recording = await Recording.start(store, START_MS, { kpis: Object.keys(KPIS) });
  for (let atMs = START_MS; atMs <= END_MS; atMs += intervalAt(atMs)) {
    await recording.sample(
      atMs,
      nodes,
      nodes.flatMap(() => Object.values(KPIS).map((valueAt) => valueAt(atMs)))
    );
    if (atMs % DAY_MS === 0) {
      await recording.coarsen();
    }
  }
  const sizes = Object.entries(await recording.bytes());
  const rows: Row[] = sizes.map(([name, bytes]) => ({ measure: name, figure: figure(bytes / 1e6, 'MB') }));
  rows.push({ measure: 'all of it', figure: figure(sizes.reduce((sum, [, bytes]) => sum + bytes, 0) / 1e6, 'MB') });
  for (const days of [365, 30, 1]) {
    const query = { key: nodes[0]?.key, from: new Date(END_MS - days * DAY_MS).toISOString(), reducer: 'min' };
    const ms = await medianMs(3, async () => {
      const [series] = await recording.read(query);
      if (series?.kpis.availability?.includes(0) !== (days === 365)) {
        throw new Error(`The outage is misplaced in the last ${days} days`);
      }
    });
    rows.push({ measure: `one node's last ${days} days, in up to 1,000 points`, figure: figure(ms, 'ms') });
  }
  await store.close();
  return rows;
};
