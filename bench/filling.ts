import { setTimeout as delay } from 'node:timers/promises';

import type { Fill, NodePage } from '../engine/model/api/topologies';
import { HOUR_MS } from '../engine/model/duration';

import { options } from './harness/options';
import { figure, type Suite } from './harness/report';
import { Served, SOLUTION, TARGETS, definitionOf } from './harness/served';

const HOURS = 100;
const BATCH = 10_000;
const FIRST_HOUR_MS = Date.UTC(2024, 0, 1);
const TOPOLOGY = `${SOLUTION}/topologies/network`;

const STREAM = definitionOf({
  aggregate: { groupBy: 'host', period: 'hour', values: { v: { op: 'sum', field: 'v' } } },
});
const NETWORK = {
  name: 'network',
  stream: 'events',
  levels: [{ name: 'host', key: 'host' }, { name: 'all' }],
  kpis: [{ name: 'v', op: 'sum', field: 'v' }],
};

/** An event for each host in each hour, whose value is the hour's number. */
function* batchesOf(hosts: number): Generator<Buffer> {
  for (let from = 0; from < hosts * HOURS; from += BATCH) {
    const lines = Array.from({ length: Math.min(BATCH, hosts * HOURS - from) }, (_, offset) => {
      const [hour, host] = [Math.floor((from + offset) / hosts), (from + offset) % hosts];
      return JSON.stringify({ host: `host-${host}`, v: hour, ts: new Date(FIRST_HOUR_MS + hour * HOUR_MS) });
    });
    yield Buffer.from(lines.join('\n'));
  }
}

async function cpuSecondsOf({ child }: Served, work: () => Promise<unknown>): Promise<number> {
  const before = child.usage.cpuSeconds;
  await work();
  return child.usage.cpuSeconds - before;
}

/** A topology is added to a stream with 1M hourly results, of 10,000 hosts. */
export const fillingSuite: Suite = (folder) =>
  Served.with(folder, STREAM, async (served) => {
    const { client } = served;
    const hosts = Math.ceil((options.events ?? 1_000_000) / HOURS);
    const made = await cpuSecondsOf(served, async () => {
      await served.send(batchesOf(hosts), { lanes: 1 });
      await client.actOnSessions('bench', 'flush', { targets: TARGETS });
    });
    await client.putSolution('bench', JSON.stringify({ ...JSON.parse(STREAM), topologies: [NETWORK] }));
    const filled = await cpuSecondsOf(served, async () => {
      await client.call('POST', `${TOPOLOGY}/fill`);
      while ((await client.call<Fill>('GET', `${TOPOLOGY}/fill`)).state === 'running') {
        await delay(50);
      }
      const [root] = (await client.call<NodePage>('GET', `${TOPOLOGY}/nodes`)).items;
      if (root?.kpis.v !== hosts * (HOURS - 1)) {
        throw new Error('The root is wrong after the fill');
      }
    });
    return [
      { measure: 'processor time to make and store the results', figure: figure(made, 's') },
      { measure: 'processor time to fill the topology from them', figure: figure(filled, 's') },
    ];
  });
