import { S, TestEngine, type Json } from '../../../testing/test-engine';

export const T = `${S}/topologies/t`;
export const LEVELS = [{ name: 'device', key: 'id' }, { name: 'site', key: 'site', label: 'title' }, { name: 'all' }];
export const KPIS = [{ name: 'sum', op: 'sum', field: 'v' }];

/** The solution "test", whose stream "s" feeds the topology "t". */
export function fleet(topology: Json = {}, stream: Json = {}) {
  return {
    name: 'test',
    streams: [{ name: 's', ...stream }],
    topologies: [{ name: 't', stream: 's', levels: LEVELS, kpis: KPIS, ...topology }],
  };
}

export async function startFleet(topology: Json = {}, stream: Json = {}) {
  const engine = await TestEngine.start();
  await engine.ok('PUT', S, fleet(topology, stream));
  return engine;
}

export async function rootOf(engine: TestEngine) {
  return (await engine.items('/topologies/t/nodes'))[0];
}

/** Waits for work that runs beside the engine's loop. */
export async function eventually<Seen>(look: () => Promise<Seen>): Promise<Seen> {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline;) {
    const seen = await look();
    if (seen) {
      return seen;
    }
  }
  throw new Error(`Never true: ${look}`);
}

/** One KPI of a level's nodes, by key. */
export async function valuesOf(engine: TestEngine, level: string, kpi = 'sum', topology = 't') {
  const nodes = await engine.items(`/topologies/${topology}/nodes?level=${level}`);
  return Object.fromEntries(nodes.map(({ key, kpis }) => [key, kpis[kpi]]));
}

/** Moves the clock on, and waits for the sample that is then due. */
export async function sampleAfter(engine: TestEngine, duration: string, topology = 't') {
  const newest = async () => (await engine.items(`/topologies/${topology}/history`))[0]?.times.at(-1);
  const before = await newest();
  await engine.pass(duration);
  await eventually(async () => (await newest()) !== before);
}
