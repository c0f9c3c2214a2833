import { batchOf } from '../../batch/batch';
import type { Events } from '../../batch/events';
import { Times } from '../../batch/times';
import { withRoom } from '../../state/growth';
import type { Fields } from '../../values/value';
import type { KpiBatch, Override } from '../plan/aggregate-kpi';
import { withRowsReplaced } from '../plan/overlays';
import type { TopologyPlan } from '../plan/plan';
import { type Report, bytesOfReport, dataOf } from '../reports/report';
import { NO_REPORT } from '../reports/store';
import type { ReportTable } from '../reports/table';
import type { Sliced } from '../sliced';

import { Buckets, LEAF_LINK_BYTES } from './buckets';
import type { Graph } from './graph';
import { Parents } from './parents';
import { type Subtotal, Targets } from './subtotal';
import type { Subtotals } from './subtotals';

/** Leaves are read this many at a time, or fewer if they are large. */
const MAX_RUN_LEAVES = 1024;
const MAX_RUN_BYTES = 512 * 1024;

export const LEAF_BYTES = 4 + LEAF_LINK_BYTES;

/** A leaf that several groups feed. */
export interface GroupedLeaf {
  /** Theirs, combined. */
  report: Report;
  reports: readonly Report[];
  /** For each KPI over leaves. */
  overrides: readonly Override[];
}

/** Some leaves, each in one version, by row. */
export class LeafRun {
  readonly slots: number[] = [];
  readonly ids: number[] = [];
  readonly stale = new Set<number>();
  readonly grouped = new Map<number, GroupedLeaf>();
  private bytes = 0;

  constructor(private readonly table: ReportTable) {}

  get isFull(): boolean {
    return this.slots.length >= MAX_RUN_LEAVES || this.bytes >= MAX_RUN_BYTES;
  }

  push(slot: number, id: number, isStale: boolean, grouped: GroupedLeaf | undefined): void {
    const row = this.slots.push(slot) - 1;
    this.ids.push(id);
    this.bytes += this.table.store.json.lengthOf(id);
    if (isStale) {
      this.stale.add(row);
    }
    if (grouped) {
      this.grouped.set(row, grouped);
    }
  }
}

/** A run, read. Its `events` are as a KPI's filter sees them. */
export interface LeafBatch extends KpiBatch {
  /** As they were reported. */
  reported: Events;
}

/** The version of each leaf that the rollup holds. Values are read again from its report when they are needed. */
export class Leaves {
  readonly buckets: Buckets;
  /** With those that are in no bucket, as they are removed or superseded. */
  count = 0;
  /** By slot: the id of its report, negated if it is stale. */
  private versions = new Int32Array(0);
  private readonly grouped = new Map<number, GroupedLeaf>();
  private groupedBytes = 0;

  constructor(
    private readonly plan: TopologyPlan,
    graph: Graph,
    /** A replay may replace it. */
    private readonly tableOf: () => ReportTable
  ) {
    this.buckets = new Buckets(graph);
  }

  get table(): ReportTable {
    return this.tableOf();
  }

  get bytes(): number {
    return this.buckets.bytes + this.versions.byteLength + this.groupedBytes;
  }

  /** Every slot is below this. */
  get end(): number {
    return this.versions.length;
  }

  idAt(slot: number): number {
    return Math.abs(this.versions[slot] ?? NO_REPORT);
  }

  isStale(slot: number): boolean {
    return (this.versions[slot] ?? NO_REPORT) < 0;
  }

  groupedAt(slot: number): GroupedLeaf | undefined {
    return this.grouped.size > 0 ? this.grouped.get(slot) : undefined;
  }

  reportAt(slot: number): Report | undefined {
    const id = this.idAt(slot);
    return id === NO_REPORT ? undefined : (this.groupedAt(slot)?.report ?? this.table.store.get(id));
  }

  set(slot: number, id: number, isStale: boolean, grouped: GroupedLeaf | undefined): void {
    this.count += Number(id !== NO_REPORT) - Number(this.idAt(slot) !== NO_REPORT);
    this.versions = withRoom(this.versions, slot + 1);
    this.versions[slot] = isStale ? -id : id;
    const former = this.groupedAt(slot);
    this.groupedBytes += bytesOfGrouped(grouped) - bytesOfGrouped(former);
    if (grouped) {
      this.grouped.set(slot, grouped);
    } else if (former) {
      this.grouped.delete(slot);
    }
  }

  forget(slot: number): void {
    this.set(slot, NO_REPORT, false, undefined);
    this.buckets.drop(slot);
  }

  /** Adds the leaf to a run, as it is held now. */
  pushTo(run: LeafRun, slot: number): void {
    run.push(slot, this.idAt(slot), this.isStale(slot), this.groupedAt(slot));
  }

  /** Their parents are those of the cells in which they are when a KPI asks. */
  read({ slots, ids, stale, grouped }: LeafRun, parents = new Parents()): LeafBatch {
    const { plan } = this;
    const { store } = this.table;
    const times = new Times(ids.length);
    for (let row = 0; row < ids.length; row++) {
      times.ms[row] = store.timeMsOf(ids[row] as number);
      times.nanos[row] = store.nanosOf(ids[row] as number);
    }
    grouped.forEach(({ report }, row) => times.set(row, report.time));
    const combined = new Map(Array.from(grouped, ([row, { report }]) => [row, dataOf(report)]));
    const reported = withRowsReplaced(store.eventsOf(new Int32Array(ids), plan.leafFields), combined);
    const events = plan.allAsFresh(reported);
    const remains = new Map(Array.from(stale, (row): [number, Fields] => [row, plan.remainsOf(events.data(row))]));
    const overrides = new Map([...grouped].flatMap(([row, leaf]) => (stale.has(row) ? [] : [[row, leaf.overrides]])));
    const parentsOf: LeafBatch['parentsOf'] = (row, level) =>
      parents.above(this.buckets.of(slots[row] as number)?.cell, level);
    const values = withRowsReplaced(events, remains);
    return { ...batchOf(events), times, reported, values, stale, overrides, parentsOf };
  }

  /** Adds each list of leaves to its subtotal, which is one of `subtotals`. */
  *addUp(subtotals: Subtotals, lists: Iterable<{ subtotal: Subtotal; leaves: readonly number[] }>): Sliced {
    let [run, targets] = [new LeafRun(this.table), new Targets()];
    for (const { subtotal, leaves } of lists) {
      for (const slot of leaves) {
        targets.push(run.slots.length, subtotal);
        this.pushTo(run, slot);
        if (run.isFull) {
          subtotals.add(this.read(run), [targets]);
          yield run.slots.length;
          [run, targets] = [new LeafRun(this.table), new Targets()];
        }
      }
    }
    if (run.slots.length > 0) {
      subtotals.add(this.read(run), [targets]);
      yield run.slots.length;
    }
  }
}

/** The further groups' reports are the table's own. The leading one is a copy. */
function bytesOfGrouped(leaf: GroupedLeaf | undefined): number {
  return leaf ? 300 + 2 * bytesOfReport({ ...leaf.report, source: undefined }) + 8 * leaf.reports.length : 0;
}
