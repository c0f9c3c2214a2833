import { setImmediate } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import {
  MAX_HISTORY_SERIES,
  type HistorySeries,
  type NodeName,
  type ParsedHistoryQuery,
} from '../../model/api/topologies';
import { durationMs } from '../../model/duration';
import type { SteadyClock } from '../../partition/steady-clock';
import type { BlockHead, LedgerId, Store, Write } from '../../store/store';
import type { TopologyPlan } from '../../topology/plan/plan';
import { levelNamed, parseUnder } from '../../topology/read/listing';
import type { Sample, SampledNode } from '../../topology/read/sample';
import type { Allowance } from '../../topology/sliced';
import type { Topology } from '../../topology/topology';

import { HistoryBlock } from './history-block';

const MAX_VALUES = 5_000_000;
const HEADS_PER_SLICE = 2000;
const VALUES_PER_SLICE = 20_000;

/** Fetching a block takes as long as reading this many values. */
const BLOCK_COST = 1000;

/** In an array, in the answer's JSON, and in the bytes that are sent. */
const VALUE_BYTES = 50;
const HEAD_BYTES = 150;

/** Blocks are numbered by the steady time of their sample, and expire by it. */
export function ledgerOf({ stateId }: Topology, level: { id: string }): LedgerId {
  return { owner: stateId, name: `history/${level.id}` };
}

/** Stores samples, and drops those that have expired, also of levels that are no longer sampled. */
export function historyWrites(
  topology: Topology,
  samples: readonly Sample[],
  atMs: number,
  steady: SteadyClock
): Write[] {
  const { interval, retention } = topology.definition.history;
  const stampMs = steady.nowMs();
  const head = { last: stampMs, count: 1, fromMs: atMs, toMs: atMs, atMs: stampMs };
  const trims = topology.plan.levels.map((level): Write => ({
    type: 'trimLedger',
    ledger: ledgerOf(topology, level),
    upTo: steady.expiredUpTo(durationMs(retention)),
  }));
  const puts = samples.map((sample): Write => ({
    type: 'putBlock',
    ledger: ledgerOf(topology, { id: sample.level }),
    ...head,
    content: HistoryBlock.encode(sample, durationMs(interval)),
  }));
  return [...trims, ...puts];
}

export async function readHistory(
  store: Store,
  topology: Topology,
  query: ParsedHistoryQuery,
  memory: Allowance
): Promise<HistorySeries[]> {
  const { plan } = topology;
  const anyLevel = [query.id, query.key, query.under].some((filter) => filter !== undefined);
  const levels = query.level === undefined ? plan.levels.slice(anyLevel ? 0 : -1) : [levelNamed(plan, query.level)];
  const collector = new Collector(plan, filterOf(topology, query), memory);
  let unpaused = 0;
  for (const level of levels.toReversed()) {
    const ledger = ledgerOf(topology, level);
    const { heads, stepMs } = await thinnedHeads(store, ledger, query, memory);
    collector.startLevel();
    for (const { last } of heads.toReversed()) {
      for await (const { content, fromMs } of store.blocks(ledger, { after: last - 1, before: last + 1 })) {
        const block = new HistoryBlock(content);
        collector.addEarlier(block, fromMs, stepMs);
        unpaused += BLOCK_COST + block.ids.length * block.kpis.length;
      }
      if (unpaused >= VALUES_PER_SLICE) {
        unpaused = 0;
        await setImmediate();
      }
    }
  }
  return collector.finish();
}

function filterOf({ plan }: Topology, { id, key, under }: ParsedHistoryQuery): (node: SampledNode) => boolean {
  const wanted = parseUnder(plan, under);
  return (node) =>
    (id?.includes(node.id) ?? true) &&
    (key?.includes(node.key) ?? true) &&
    wanted.every(([{ name }, keys]) =>
      [node, ...node.path, ...node.alsoUnder].some(
        (above) => above.level === name && (keys.has(above.key) || keys.has(above.id))
      )
    );
}

/** A stored node under today's names of the levels, and without those above it that have been removed. */
function withCurrentLevels({ levels }: TopologyPlan, node: SampledNode): SampledNode {
  const current = (name: NodeName): NodeName[] =>
    levels
      .filter(({ id }) => id === name.level)
      .map((level) => ({ ...name, level: level.name, label: level.isRoot ? level.name : name.label }));
  return { ...node, ...current(node)[0], path: node.path.flatMap(current), alsoUnder: node.alsoUnder.flatMap(current) };
}

/** The last sample of each step, found without reading any. */
async function thinnedHeads(
  store: Store,
  ledger: LedgerId,
  { from, to, maxPoints }: ParsedHistoryQuery,
  memory: Allowance
): Promise<{ heads: BlockHead[]; stepMs: number }> {
  const range = {
    fromMs: from === undefined ? undefined : Date.parse(from),
    toMs: to === undefined ? undefined : Date.parse(to) - 1,
  };
  const all: BlockHead[] = [];
  for await (const head of store.heads(ledger, range)) {
    if (all.push(head) % HEADS_PER_SLICE === 0) {
      memory.grow(HEADS_PER_SLICE * HEAD_BYTES);
      await setImmediate();
    }
  }
  all.sort((one, other) => one.fromMs - other.fromMs);
  if (all.length <= maxPoints) {
    return { heads: all, stepMs: 0 };
  }
  const firstMs = all[0]?.fromMs ?? 0;
  const stepMs = ((all.at(-1)?.fromMs ?? 0) - firstMs + 1) / maxPoints;
  const byStep = new Map(all.map((head) => [Math.floor((head.fromMs - firstMs) / stepMs), head]));
  return { heads: [...byStep.values()], stepMs };
}

/** Builds series backwards in time, so that each node has its newest label and path. */
class Collector {
  private readonly series: HistorySeries[] = [];
  /** Null for a node that the query leaves out. */
  private readonly byId = new Map<string, HistorySeries | null>();
  private values = 0;

  constructor(
    private readonly plan: TopologyPlan,
    private readonly matches: (node: SampledNode) => boolean,
    private readonly memory: Allowance
  ) {}

  startLevel(): void {
    this.byId.clear();
  }

  addEarlier(block: HistoryBlock, atMs: number, stepMs: number): void {
    const before = this.values;
    block.ids.forEach((id, index) => {
      if (!this.byId.has(id)) {
        this.byId.set(id, this.open(withCurrentLevels(this.plan, block.nodes[index] as SampledNode)));
      }
      const series = this.byId.get(id);
      if (!series) {
        return;
      }
      const expectedMs = Math.max(block.intervalMs, Math.ceil(stepMs));
      // A time when the node or the engine was away shows as a gap, and not as a line across it.
      if ((series.times.at(-1) ?? atMs) - atMs > 2.5 * expectedMs) {
        this.push(series, atMs + expectedMs, () => null);
      }
      this.push(series, atMs, (kpi) => block.value(index, kpi));
    });
    this.memory.grow(VALUE_BYTES * (this.values - before));
  }

  finish(): HistorySeries[] {
    for (const { times, kpis } of this.series) {
      [times, ...Object.values(kpis)].forEach((column) => column.reverse());
    }
    return this.series;
  }

  private open(node: SampledNode): HistorySeries | null {
    if (!this.matches(node)) {
      return null;
    }
    if (this.series.length >= MAX_HISTORY_SERIES) {
      throw new Problem(
        422,
        `More than ${MAX_HISTORY_SERIES} nodes match; ask for some keys, or for those under a parent`
      );
    }
    const { alsoUnder, ...placed } = node;
    const series = { ...placed, times: [], kpis: Object.fromEntries(this.plan.kpis.names.map((name) => [name, []])) };
    this.series.push(series);
    return series;
  }

  private push({ times, kpis }: HistorySeries, atMs: number, valueOf: (kpi: string) => number | null): void {
    const { kpiIds } = this.plan;
    this.values += kpiIds.length;
    if (this.values > MAX_VALUES) {
      throw new Problem(
        422,
        `The answer would hold more than ${MAX_VALUES.toLocaleString('en')} values; ask for fewer nodes or points`
      );
    }
    times.push(atMs);
    this.plan.kpis.names.forEach((name, index) => kpis[name]?.push(valueOf(kpiIds[index] as string)));
  }
}
