import { Measures } from '../../accumulators/measures';
import { KPI_OPERATION_NAMES } from '../../model/definition/operations';
import { msToNanos } from '../../time/instant';
import { isAlwaysMissing } from '../../values/missing';
import type { Fields } from '../../values/value';

import type { Revised, Source } from './rig';

export const STALE_AFTER_MS = 1000;

/** How each level above the leaves learns its parents: from the results below it, or from a stream of its own. */
export type Kind = 'path' | 'stream' | 'recursive';

const OPERATIONS = Object.fromEntries([
  ...KPI_OPERATION_NAMES.map((op) => [
    op,
    { op, field: 'v', ...(op === 'pct' && { where: 'v > 2' }), ...(op === 'percentile' && { p: 75 }) },
  ]),
  ['weighted', { op: 'avg', field: 'v', weight: 'w' }],
  ['heavy', { op: 'sum', field: 'v', where: 'w > 1' }],
]);

export const KPIS: Source['kpis'] = [
  ...Object.entries(OPERATIONS).map(([name, value]) => ({ name, ...(value as object), ignoreValues: [-1] })),
  { name: 'silent', op: 'count', where: 'stale' },
  { name: 'twice', formula: 'sum * 2' },
  { name: 'best', over: 'l1', op: 'max', field: 'sum' },
  { name: 'busy', over: 'l1', op: 'count', where: 'count > 1' },
];

export function levelsOf(kinds: readonly Kind[]): Source['levels'] {
  const above = kinds.map((kind, index) => ({
    name: `l${index + 1}`,
    key: `k${index + 1}`,
    ...(kind !== 'path' && { stream: `s${index + 1}` }),
    ...(kind === 'recursive' && { parent: 'up' }),
  }));
  return [{ name: 'l0', key: 'k0' }, ...above, { name: 'all' }];
}

const listOf = (value: unknown) => [value ?? []].flat().map(String);

/** Keeps the current revision of each result and the newest rows, and works out every node from all the leaves whenever it is asked. */
export class Naive {
  readonly results = new Map<string, Revised>();
  /** By "level:key". */
  readonly rows = new Map<string, Fields>();
  private readonly measures = new Measures(OPERATIONS, isAlwaysMissing, { tiesByValue: true });

  constructor(private readonly kinds: readonly Kind[]) {}

  /** The newest result of each, of those that the KPIs can read. */
  get leaves() {
    const usable = [...this.results.values()].filter(({ data }) => data && typeof data.v !== 'string');
    const oldestFirst = usable.sort((one, other) => one.timeMs - other.timeMs) as Array<Revised & { data: Fields }>;
    return new Map(oldestFirst.map((result) => [String(result.data.k0), result]));
  }

  closesCycle(level: number, data: Fields) {
    const name = `l${level}:${data[`k${level}`]}`;
    return (
      this.kinds[level - 1] === 'recursive' &&
      listOf(data.up).some((up) => this.withAncestors(level, up).includes(name))
    );
  }

  /** The KPIs and counts of each node above the leaves, by "level:key". */
  nodes(nowMs: number) {
    const leaves = [...this.leaves.values()].map((leaf) => ({
      ...leaf,
      above: new Set(['all:', ...this.named(leaf.data, 1)]),
    }));
    const declared = [...this.rows].flatMap(([name]) => this.withAncestors(Number(name[1]), name.slice(3)));
    const names = new Set(['all:', ...declared, ...leaves.flatMap(({ above }) => [...above])]);
    const nodes = Object.fromEntries(
      [...names].map((name) => [
        name,
        this.addUp(
          leaves.filter(({ above }) => above.has(name)),
          nowMs
        ),
      ])
    );

    for (const [name, { kpis }] of Object.entries(nodes)) {
      const lowest = [...names]
        .filter((low) => low.startsWith('l1:') && this.liesAtOrBelow(low, name))
        .map((low) => nodes[low]!.kpis);
      const sums = lowest.flatMap(({ sum }) => (sum as number | null) ?? []);
      kpis.best = sums.length > 0 ? Math.max(...sums) : null;
      kpis.busy = lowest.filter(({ count }) => (count as number) > 1).length;
    }
    return nodes;
  }

  private addUp(leaves: ReadonlyArray<Revised & { data: Fields }>, nowMs: number) {
    const fresh = leaves.filter(({ atMs }) => nowMs - atMs < STALE_AFTER_MS);
    const kept = fresh.filter(({ data }) => data.v !== -1);
    const table = this.measures.createTable();
    table.clear(0);
    kept.forEach(({ data, timeMs }) => table.add(0, this.measures.readEvent(data), msToNanos(timeMs)));
    const kpis = table.results(0);
    const stale = leaves.length - fresh.length;
    Object.assign(kpis, { silent: stale, twice: kpis.sum === null ? null : (kpis.sum as number) * 2 });
    const coverage = { gave: kept.filter(({ data }) => data.v !== null).length, ignored: fresh.length - kept.length };
    return { kpis, leaves: leaves.length, stale, coverage };
  }

  private liesAtOrBelow(low: string, high: string) {
    const key = low.slice(3);
    if (high === 'all:' || high === low || this.kinds[0] !== 'path') {
      return high === 'all:' || this.withAncestors(1, key).includes(high);
    }
    return [...this.leaves.values()].some(
      ({ data }) => listOf(data.k1).includes(key) && this.named(data, 2).includes(high)
    );
  }

  /** The nodes that a row names from a level upwards, and all above those. */
  private named(data: Fields, level: number): string[] {
    const kind = this.kinds[level - 1];
    const keys = listOf(data[`k${level}`]);
    if (kind === 'path') {
      return [...keys.map((key) => `l${level}:${key}`), ...this.named(data, level + 1)];
    }
    return kind ? keys.flatMap((key) => this.withAncestors(level, key)) : [];
  }

  private withAncestors(level: number, key: string): string[] {
    const name = `l${level}:${key}`;
    const row = this.rows.get(name);
    const peers = this.kinds[level - 1] === 'recursive' ? listOf(row?.up) : [];
    return [name, ...peers.flatMap((up) => this.withAncestors(level, up)), ...(row ? this.named(row, level + 1) : [])];
  }
}
