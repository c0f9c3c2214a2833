import { setImmediate } from 'node:timers/promises';

import type { Holding, Loss } from '../../model/api/edits';
import type { NodeName } from '../../model/api/topologies';
import { durationMs } from '../../model/duration';
import type { SteadyClock } from '../../partition/steady-clock';
import type { Store, Write } from '../../store/store';
import type { Level } from '../../topology/plan/level';
import type { Sample } from '../../topology/read/sample';
import type { Topology } from '../../topology/topology';

import { ledgerOf } from './history';
import { HistoryBlock } from './history-block';

const BLOCKS_PER_SLICE = 20;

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
  const expiryOf = ({ definition }: Topology): number => steady.expiredUpTo(durationMs(definition.history.retention));
  const kept: Level[] = [];
  const reordered: Reordered[] = [];
  const expiredMs = Math.max(expiryOf(before), expiryOf(after ?? before));

  for (const level of before.plan.levels) {
    const ledger = ledgerOf(before, level);
    const stamps: number[] = [];
    for await (const { last } of store.heads(ledger, { after: expiryOf(before) })) {
      stamps.push(last);
    }
    const lose = (count: number, cause: string): unknown =>
      plan.loses.push({ what: 'history', of: `${before.definition.name}/${level.name}`, count, cause });
    const next = after?.plan.levels.find(({ id }) => id === level.id);
    const order = after && next && orderOf(level, next, after);
    if (!after || !next || !order) {
      lose(stamps.length, next ? 'its key changes' : 'it is removed');
      continue;
    }
    const count = stamps.filter((last) => last > expiredMs).length;
    lose(stamps.length - count, 'the retention of history is shortened');
    plan.keeps.push({ what: 'history', of: `${after.definition.name}/${next.name}`, count });
    plan.writes.push({ type: 'trimLedger', ledger, upTo: expiredMs });
    kept.push(level);
    if (order.some((from, to) => from !== to)) {
      reordered.push({ level: next, order });
    }
  }
  if (after) {
    const keptNames = kept.map((level) => ledgerOf(before, level).name);
    for (const name of (await store.ledgers(before.stateId)).keys()) {
      if (!keptNames.includes(name)) {
        plan.writes.push({ type: 'dropLedger', ledger: { owner: before.stateId, name } });
      }
    }
    await rewriteSamples(store, { before, after, kept, reordered, expiredMs }, plan);
  }
  return plan;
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
  kept: readonly Level[];
  reordered: readonly Reordered[];
  expiredMs: number;
}

/** Takes removed KPIs out of the samples that stay, and puts the parts of keys in their new order. */
async function rewriteSamples(store: Store, rewrite: Rewrite, { loses, writes }: HistoryPlan): Promise<void> {
  const { before, after, kept, reordered, expiredMs } = rewrite;
  const removed = before.plan.kpiIds.filter((id) => !after.plan.kpiIds.includes(id));
  const stampsById = new Map(removed.map((id) => [id, new Set<number>()]));
  for (const level of removed.length + reordered.length > 0 ? kept : []) {
    const ledger = ledgerOf(before, level);
    for await (const block of store.blocks(ledger, { after: expiredMs })) {
      const stored = new HistoryBlock(block.content);
      stampsById.forEach((stamps, id) => stored.hasValuesOf(id) && stamps.add(block.last));
      const sample = inNewOrder(without(stored.sampleOf(level), removed), reordered);
      const content = HistoryBlock.encode(sample, stored.intervalMs);
      if (writes.push({ type: 'putBlock', ledger, ...block, content }) % BLOCKS_PER_SLICE === 0) {
        await setImmediate();
      }
    }
  }
  stampsById.forEach(({ size: count }, id) => {
    const of = `${before.definition.name}/${before.plan.kpis.names[before.plan.kpiIds.indexOf(id)]}`;
    loses.push({ what: 'history', of, count, cause: 'it is removed' });
  });
}

function without(sample: Sample, kpis: readonly string[]): Sample {
  const stays = sample.kpis.map((id) => !kpis.includes(id));
  return {
    ...sample,
    kpis: sample.kpis.filter((_, index) => stays[index]),
    values: sample.values.filter((_, index) => stays[index % stays.length]),
  };
}

function inNewOrder(sample: Sample, reordered: readonly Reordered[]): Sample {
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
  const nodes = sample.nodes.map((node) => ({
    ...rename(node),
    path: node.path.map(rename),
    alsoUnder: node.alsoUnder.map(rename),
  }));
  return { ...sample, nodes };
}
