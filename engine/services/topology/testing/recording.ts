import { historyQuerySchema, type HistorySeries } from '../../../model/api/topologies';
import { solutionSchema } from '../../../model/definition/solution';
import type { TopologySource } from '../../../model/definition/topology';
import type { Sandbox } from '../../../operators/script/sandbox';
import { SteadyClock } from '../../../partition/steady-clock';
import { Solution } from '../../../solution/solution';
import type { Store, Write } from '../../../store/store';
import { ManualClock } from '../../../testing/manual-clock';
import type { SampledNode } from '../../../topology/read/sample';
import type { Topology } from '../../../topology/topology';
import { planHistory } from '../history/edit';
import { readHistory } from '../history/read';
import { HistoryRecorder } from '../history/recorder';

const UNCOUNTED = { grow: (): void => undefined };

export interface Recorded {
  history?: TopologySource['history'];
  kpis: string[];
}

function topologyOf({ history, kpis }: Recorded): Topology {
  const levels = [
    { name: 'device', key: 'id' },
    { name: 'site', key: 'site' },
  ];
  const topology = {
    name: 't',
    stream: 's',
    levels,
    history,
    kpis: kpis.map((name) => ({ name, op: 'sum', field: name })),
  };
  const definition = solutionSchema.parse({ name: 'test', streams: [{ name: 's' }], topologies: [topology] });
  return new Solution(definition, {
    sandbox: {} as Sandbox,
    tables: new Map(),
    stateIdOf: (path) => path.join(),
  }).topology('t');
}

/** The history of the level "site", from given samples, so that a year of it takes seconds. */
export class Recording {
  private topology!: Topology;
  private recorder!: HistoryRecorder;
  private readonly waiting: Write[] = [];

  private constructor(
    private readonly store: Store,
    private readonly clock: ManualClock,
    private readonly steady: SteadyClock
  ) {}

  static async start(store: Store, startMs: number, recorded: Recorded): Promise<Recording> {
    const clock = new ManualClock(startMs);
    const recording = new Recording(store, clock, await SteadyClock.open(clock, store));
    recording.define(recorded);
    return recording;
  }

  /** `values` has each node's KPIs. It is stored with the next `coarsen`. */
  async sample(atMs: number, nodes: SampledNode[], values: number[]): Promise<void> {
    this.clock.timeMs = atMs;
    await this.recorder.record([{ level: 'site', kpis: this.topology.plan.kpiIds, nodes, values }], atMs);
  }

  async coarsen(): Promise<void> {
    await this.store.commit(this.waiting.splice(0));
    await this.recorder.coarsen(this.clock.timeMs);
  }

  /** Returns what the edit loses. */
  async edit(recorded: Recorded): Promise<string[]> {
    const { loses, writes } = await planHistory(this.store, this.topology, topologyOf(recorded), this.steady);
    await this.store.commit(writes);
    this.define(recorded);
    return loses.filter(({ count }) => count > 0).map(({ of, count, cause }) => `${count} of ${of}: ${cause}`);
  }

  read(query: Record<string, unknown>): Promise<HistorySeries[]> {
    return readHistory(this.store, this.topology, historyQuerySchema.parse({ level: 'site', ...query }), UNCOUNTED);
  }

  /** The bytes of each ledger's blocks. */
  async bytes(): Promise<Record<string, number>> {
    const { stateId: owner } = this.topology;
    const bytes: Record<string, number> = {};
    for (const name of (await this.store.ledgers(owner)).keys()) {
      for await (const { content } of this.store.blocks({ owner, name })) {
        bytes[name] = (bytes[name] ?? 0) + content.length;
      }
    }
    return bytes;
  }

  private define(recorded: Recorded): void {
    this.topology = topologyOf(recorded);
    this.recorder = new HistoryRecorder(this.topology, {
      store: this.store,
      withMemory: (work) => work(UNCOUNTED),
      commit: async (writesOf) => {
        const writes = writesOf(this.steady);
        const isSample = writes.some(({ type }) => type === 'trimLedger');
        await (isSample ? this.waiting.push(...writes) : this.store.commit(writes));
        return true;
      },
    });
  }
}

export function siteNamed(key: string): SampledNode {
  return { level: 'site', id: key, key, label: key, path: [], alsoUnder: [] };
}
