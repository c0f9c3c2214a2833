import type { Holding, Loss } from '../../../model/api/edits';
import type { NodeName } from '../../../model/api/topologies';
import type { SteadyClock } from '../../../partition/steady-clock';
import type { BlockHead, Store, Write } from '../../../store/store';
import type { Level } from '../../../topology/plan/level';
import type { SampledNode } from '../../../topology/read/sample';
import type { Topology } from '../../../topology/topology';
import { inSlices } from '../slices';

import { blocksAt, cover, type TierHead } from './cover';
import { HISTORY_PREFIX, type Tier, tiersOf, trimsOf } from './tiers';

interface HistoryPlan {
  keeps: Holding[];
  loses: Loss[];
  writes: Write[];
}

/** A level whose key has the same fields in another order. `order` has the former place of each. */
interface Reordered {
  level: Level;
  order: number[];
}

/** History is stored by the ids of levels and KPIs, so a rename leaves it as it is. */
export async function planHistory(
  store: Store,
  before: Topology,
  after: Topology | undefined,
  steady: SteadyClock
): Promise<HistoryPlan> {
  const plan: HistoryPlan = { keeps: [], loses: [], writes: [] };
  const ends = await store.ledgers(before.stateId);
  const kept: Tier[][] = [];
  const reordered: Reordered[] = [];
  const trims: Write[] = [];

  for (const level of before.plan.levels) {
    const tiers = tiersOf(before, level);
    const lose = (count: number, cause: string): unknown =>
      plan.loses.push({ what: 'history', of: `${before.definition.name}/${level.name}`, count, cause });
    const next = after?.plan.levels.find(({ id }) => id === level.id);
    const order = after && next && orderOf(level, next, after);
    if (!after || !next || !order) {
      lose(samplesIn(await held(store, tiers, steady)), next ? 'its key changes' : 'it is removed');
      continue;
    }
    const nextTiers = tiersOf(after, next);
    for (const tier of tiers.filter(({ isShortcut }) => !isShortcut)) {
      const what = tier.stepMs === 0 ? 'the retention of history' : `the retention of ${tier.setting} history`;
      lose(await expiredSooner(store, tier, nextTiers, steady), `${what} is shortened`);
    }
    const count = samplesIn(await held(store, nextTiers, steady));
    plan.keeps.push({ what: 'history', of: `${after.definition.name}/${next.name}`, count });
    // What has expired does not come back with a longer retention. A shortcut may still hold some, so it is made anew.
    const staying = nextTiers.filter(({ stepMs, isShortcut }) =>
      tiers.some((tier) => tier.stepMs === stepMs && (isShortcut || !tier.isShortcut))
    );
    const nextEnds = new Map(staying.map(({ ledger: { name } }) => [name, ends.get(name) ?? 0]));
    trims.push(...trimsOf(tiers, ends, steady), ...trimsOf(nextTiers, nextEnds, steady));
    kept.push(staying);
    if (order.some((from, to) => from !== to)) {
      reordered.push({ level: next, order });
    }
  }
  if (after) {
    await rewriteBlocks(store, { before, after, kept, reordered, steady }, plan);
    const keptNames = kept.flat().map(({ ledger }) => ledger.name);
    const dropped = [...ends.keys()].filter((name) => name.startsWith(HISTORY_PREFIX) && !keptNames.includes(name));
    const drops = dropped.map((name): Write => ({ type: 'dropLedger', ledger: { owner: before.stateId, name } }));
    plan.writes.push(...trims, ...drops);
  }
  return plan;
}

function samplesIn(heads: readonly BlockHead[]): number {
  return heads.reduce((sum, { count }) => sum + count, 0);
}

/** Blocks that hold once each sample that has not expired, by itself or in a step. */
function held(store: Store, tiers: readonly Tier[], steady: SteadyClock): Promise<TierHead[]> {
  const expiredMs = steady.expiredUpTo(Math.max(...tiers.map(({ retentionMs }) => retentionMs)));
  return cover(store, tiers, {}, ({ atMs }) => atMs > expiredMs).then((heads) =>
    heads.filter(({ last }) => last > expiredMs)
  );
}

/** How many samples are in the blocks that a tier has now, and that the next tiers no longer have at that resolution. */
async function expiredSooner(store: Store, tier: Tier, next: readonly Tier[], steady: SteadyClock): Promise<number> {
  const retentionMs = Math.max(...next.map((each) => (each.stepMs <= tier.stepMs ? each.retentionMs : 0)));
  const isKept = next.some(({ stepMs, isShortcut }) => stepMs === tier.stepMs && !isShortcut);
  const [after, expiredMs] = [steady.expiredUpTo(tier.retentionMs), steady.expiredUpTo(retentionMs)];
  let count = 0;
  for await (const head of retentionMs < tier.retentionMs ? store.heads(tier.ledger, { after }) : []) {
    count += (isKept ? head.last : head.atMs) <= expiredMs ? head.count : 0;
  }
  return count;
}

/** Nothing if the key has other fields. A value that was renamed is the same field. */
function orderOf(level: Level, next: Level, { feeds }: Topology): number[] | undefined {
  const order = next.key.fields.map((field) => {
    const former = feeds.flatMap(({ renamedValues }) => renamedValues.formerNamesOf(field));
    const { fields } = level.key;
    return fields.includes(field) ? fields.indexOf(field) : fields.findIndex((each) => former.includes(each));
  });
  return order.length === level.key.fields.length && !order.includes(-1) ? order : undefined;
}

interface Rewrite {
  before: Topology;
  after: Topology;
  /** The tiers of each level that stays. */
  kept: ReadonlyArray<readonly Tier[]>;
  reordered: readonly Reordered[];
  steady: SteadyClock;
}

/** Takes removed KPIs out of the blocks that stay, and puts the parts of keys in their new order. */
async function rewriteBlocks(store: Store, rewrite: Rewrite, { loses, writes }: HistoryPlan): Promise<void> {
  const { before, after, kept, reordered, steady } = rewrite;
  const removed = before.plan.kpiIds.filter((id) => !after.plan.kpiIds.includes(id));
  let mostSamples = removed.map(() => 0);
  for (const tiers of removed.length + reordered.length > 0 ? kept : []) {
    const counted = new Map((await held(store, tiers, steady)).map(({ last, tier }) => [last, tier]));
    let samples = removed.map(() => 0);
    for (const tier of tiers) {
      const heads: TierHead[] = [];
      for await (const head of store.heads(tier.ledger)) {
        heads.push({ ...head, tier });
      }
      for await (const [block, { tier: _, ...head }] of blocksAt(store, heads)) {
        if (counted.get(head.last) === tier) {
          samples = removed.map((id, at) => (samples[at] as number) + block.samplesWith(id));
        }
        const kpis = block.kpis.filter((id) => !removed.includes(id));
        const content = await inSlices(block.rewritten(kpis, inNewOrder(block.nodes, reordered)));
        writes.push({ type: 'putBlock', ledger: tier.ledger, ...head, content });
      }
    }
    mostSamples = mostSamples.map((most, at) => Math.max(most, samples[at] as number));
  }
  removed.forEach((id, at) => {
    const of = `${before.definition.name}/${before.plan.kpis.names[before.plan.kpiIds.indexOf(id)]}`;
    loses.push({ what: 'history', of, count: mostSamples[at] as number, cause: 'it is removed' });
  });
}

function inNewOrder(nodes: readonly SampledNode[], reordered: readonly Reordered[]): SampledNode[] {
  const rename = <Name extends NodeName>(name: Name): Name => {
    const change = reordered.find(({ level }) => level.id === name.level);
    if (!change) {
      return name;
    }
    const prefix = name.remote === undefined ? '' : `${name.remote}/`;
    const parts = JSON.parse(name.id.slice(prefix.length)) as string[];
    const id = JSON.stringify(change.order.map((from) => parts[from]));
    const key = change.level.key.show(id);
    return { ...name, id: prefix + id, key, label: name.label === name.key ? key : name.label };
  };
  return nodes.map((node) => ({
    ...rename(node),
    path: node.path.map(rename),
    alsoUnder: node.alsoUnder.map(rename),
  }));
}
