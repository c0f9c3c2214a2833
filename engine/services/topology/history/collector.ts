import { Problem } from '../../../model/api/problem';
import {
  MAX_HISTORY_SERIES,
  type HistoryReducer,
  type HistorySeries,
  type NodeName,
  type ParsedHistoryQuery,
} from '../../../model/api/topologies';
import type { TopologyPlan } from '../../../topology/plan/plan';
import type { SampledNode } from '../../../topology/read/sample';
import type { Allowance } from '../../../topology/sliced';

import type { HistoryBlock } from './block';
import { addEarlier, emptySummary, reduced, type Summary } from './summary';

const MAX_VALUES = 5_000_000;

/** In an array, in the answer's JSON, and in the bytes that are sent. */
const VALUE_BYTES = 50;

/** A silence of more intervals than this is no mere delay of a sample. */
const GAP_INTERVALS = 2.5;

/** Where a block stands among the points. */
export interface Placing {
  /** Equal for the blocks of one point. */
  point: number;
  stepMs: number;
  fromMs: number;
  toMs: number;
}

/** One node's series, and the point that is being added up. */
interface Track {
  series: HistorySeries;
  columns: Array<[reducer: HistoryReducer, byKpi: Array<Array<number | null>>]>;
  summary: Summary;
  /** Of that point: its number, the times of its first and last samples so far, and the interval of its last. */
  open: { point: number; fromMs: number; toMs: number; intervalMs: number } | undefined;
}

/** Builds series backwards in time, so that each node has its newest label and path. */
export class Collector {
  private readonly tracks: Track[] = [];
  /** Null for a node that the query leaves out. */
  private readonly byId = new Map<string, Track | null>();
  private values = 0;

  constructor(
    private readonly plan: TopologyPlan,
    private readonly query: Pick<ParsedHistoryQuery, 'reducer' | 'extremes'>,
    private readonly matches: (node: SampledNode) => boolean,
    private readonly memory: Allowance
  ) {}

  startLevel(): void {
    this.byId.clear();
  }

  addEarlier(block: HistoryBlock, { point, stepMs, fromMs, toMs }: Placing): void {
    const { intervalMs } = block;
    const places = block.placesOf(this.plan.kpiIds);
    const before = this.values;
    block.ids.forEach((id, node) => {
      if (!this.byId.has(id)) {
        this.byId.set(id, this.open(withCurrentLevels(this.plan, block.nodes[node] as SampledNode)));
      }
      const track = this.byId.get(id);
      if (!track) {
        return;
      }
      const later = track.open;
      if (later && later.point !== point) {
        this.push(track, later.toMs);
        // A time when the node or the engine was away shows as a gap, and not as a line across it.
        if (later.fromMs - toMs > Math.max(GAP_INTERVALS * intervalMs, stepMs)) {
          this.push(track, toMs + Math.max(intervalMs, stepMs));
        }
      }
      const open = (track.open ??= { point, fromMs, toMs, intervalMs });
      open.fromMs = Math.min(open.fromMs, fromMs);
      // After an edit of the interval, a sample still weighs in a mean as much as the time that it stands for.
      const weight = this.query.reducer === 'avg' ? intervalMs / open.intervalMs : 1;
      addEarlier(track.summary, block.summaryOf(node), places, weight);
    });
    this.memory.grow(VALUE_BYTES * (this.values - before));
  }

  finish(): HistorySeries[] {
    return this.tracks.map((track) => {
      if (track.open) {
        this.push(track, track.open.toMs);
      }
      [track.series.times, ...track.columns.flatMap(([, byKpi]) => byKpi)].forEach((column) => column.reverse());
      return track.series;
    });
  }

  private open(node: SampledNode): Track | null {
    if (!this.matches(node)) {
      return null;
    }
    if (this.tracks.length >= MAX_HISTORY_SERIES) {
      throw new Problem(
        422,
        `More than ${MAX_HISTORY_SERIES} nodes match; ask for some keys, or for those under a parent`
      );
    }
    const { names } = this.plan.kpis;
    const columns: Track['columns'] = [];
    const columnsOf = (reducer: HistoryReducer): HistorySeries['kpis'] => {
      const entries = names.map((name): [string, Array<number | null>] => [name, []]);
      columns.push([reducer, entries.map(([, values]) => values)]);
      return Object.fromEntries(entries);
    };
    const { alsoUnder, ...placed } = node;
    const extremes = this.query.extremes ? { min: columnsOf('min'), max: columnsOf('max') } : {};
    const series = { ...placed, times: [], kpis: columnsOf(this.query.reducer), ...extremes };
    const track = { series, columns, summary: emptySummary(names.length), open: undefined };
    this.tracks.push(track);
    return track;
  }

  /** Adds the point that has been summed up, or nulls if there is none. */
  private push(track: Track, atMs: number): void {
    const { series, columns, summary } = track;
    this.values += columns.length * this.plan.kpiIds.length;
    if (this.values > MAX_VALUES) {
      throw new Problem(
        422,
        `The answer would hold more than ${MAX_VALUES.toLocaleString('en')} values; ask for fewer nodes or points`
      );
    }
    series.times.push(atMs);
    for (const [reducer, byKpi] of columns) {
      byKpi.forEach((values, kpi) => values.push(reduced(summary, kpi, reducer)));
    }
    summary.fill(0);
    track.open = undefined;
  }
}

/** A stored node under today's names of the levels, and without those above it that have been removed. */
function withCurrentLevels({ levels }: TopologyPlan, node: SampledNode): SampledNode {
  const current = (name: NodeName): NodeName[] =>
    levels
      .filter(({ id }) => id === name.level)
      .map((level) => ({ ...name, level: level.name, label: level.isRoot ? level.name : name.label }));
  return { ...node, ...current(node)[0], path: node.path.flatMap(current), alsoUnder: node.alsoUnder.flatMap(current) };
}
