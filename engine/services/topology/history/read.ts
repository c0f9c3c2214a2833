import type { HistorySeries, ParsedHistoryQuery } from '../../../model/api/topologies';
import { durationMs } from '../../../model/duration';
import type { BlockHead, Store } from '../../../store/store';
import { levelNamed, parseUnder } from '../../../topology/read/listing';
import type { SampledNode } from '../../../topology/read/sample';
import type { Allowance } from '../../../topology/sliced';
import type { Topology } from '../../../topology/topology';

import { Collector } from './collector';
import { blocksAt, cover } from './cover';
import { tiersOf } from './tiers';

/** Points are made of stored steps that are long enough for a query to read about this many, or two for each point. */
const BLOCKS_PER_READ = 2000;

/** The steps of a query's points. */
interface Grid {
  /** 0 if each sample is a point. */
  stepMs: number;
  pointOf(timeMs: number): number;
}

export async function readHistory(
  store: Store,
  topology: Topology,
  query: ParsedHistoryQuery,
  memory: Allowance
): Promise<HistorySeries[]> {
  const { plan, definition } = topology;
  const anyLevel = [query.id, query.key, query.under].some((filter) => filter !== undefined);
  const levels = query.level === undefined ? plan.levels.slice(anyLevel ? 0 : -1) : [levelNamed(plan, query.level)];
  const range = {
    fromMs: query.from === undefined ? undefined : Date.parse(query.from),
    toMs: query.to === undefined ? undefined : Date.parse(query.to) - 1,
  };
  const clamp = (ms: number): number => Math.min(Math.max(ms, range.fromMs ?? -Infinity), range.toMs ?? Infinity);
  const collector = new Collector(plan, query, filterOf(topology, query), memory);
  for (const level of levels.toReversed()) {
    const tiers = tiersOf(topology, level);
    const unitsMs = tiers.map(({ stepMs }) => stepMs || durationMs(definition.history.interval));
    const coarsest = await cover(store, tiers, range, undefined, memory);
    const { stepMs, pointOf } = gridOf(coarsest, clamp, unitsMs, query);
    const isInOnePoint = ({ fromMs, toMs }: BlockHead): boolean =>
      clamp(fromMs) === fromMs && clamp(toMs) === toMs && pointOf(fromMs) === pointOf(toMs);
    const heads = await cover(store, tiers, range, isInOnePoint, memory);
    heads.sort((one, other) => one.toMs - other.toMs).reverse();
    collector.startLevel();
    for await (const [block, head] of blocksAt(store, heads)) {
      const [fromMs, toMs] = [clamp(head.fromMs), clamp(head.toMs)];
      collector.addEarlier(block, { point: pointOf(toMs), stepMs, fromMs, toMs });
    }
  }
  return collector.finish();
}

/** Steps are whole multiples of one of `unitsMs`, and aligned to the epoch unless that would take a point too many. */
function gridOf(
  heads: readonly BlockHead[],
  clamp: (timeMs: number) => number,
  unitsMs: readonly number[],
  { maxPoints, minStepMs }: ParsedHistoryQuery
): Grid {
  const samples = heads.reduce((sum, { count }) => sum + count, 0);
  if (samples === 0 || (samples <= maxPoints && minStepMs <= (unitsMs[0] as number))) {
    return { stepMs: 0, pointOf: (timeMs) => timeMs };
  }
  const firstMs = clamp(heads.reduce((least, { fromMs }) => Math.min(least, fromMs), Infinity));
  const lastMs = clamp(heads.reduce((most, { toMs }) => Math.max(most, toMs), -Infinity));
  const countOf = (ms: number): number => Math.floor(lastMs / ms) - Math.floor(firstMs / ms) + 1;
  const isQuick = (ms: number): boolean => countOf(ms) <= Math.max(BLOCKS_PER_READ, 2 * maxPoints);
  const unitMs = unitsMs.find(isQuick) ?? Math.max(...unitsMs);
  const stepMs = unitMs * Math.ceil(Math.max(countOf(unitMs) / maxPoints, minStepMs / unitMs));
  const originMs = countOf(stepMs) <= maxPoints ? 0 : Math.floor(firstMs / unitMs) * unitMs;
  return { stepMs, pointOf: (timeMs) => Math.floor((timeMs - originMs) / stepMs) };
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
