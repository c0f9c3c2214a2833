import { setImmediate } from 'node:timers/promises';

import type { BlockHead, BlockQuery, Store } from '../../../store/store';
import type { Allowance } from '../../../topology/sliced';

import { HistoryBlock } from './block';
import type { Tier } from './tiers';

const HEADS_PER_SLICE = 2000;
const HEAD_BYTES = 150;
const VALUES_PER_SLICE = 50_000;

/** Fetching a block takes as long as reading this many values. */
const BLOCK_COST = 1000;

export interface TierHead extends BlockHead {
  tier: Tier;
}

export type Range = Pick<BlockQuery, 'after' | 'fromMs' | 'toMs'>;

/** Steady times, both left out. */
type Stretch = { after: number; before: number };

/**
 * Blocks that hold each sample of a range once, in the order of their samples. They are the coarsest that `takes`
 * accepts. It is asked only where finer tiers have the same samples: a step that alone has them is always taken.
 */
export async function cover(
  store: Store,
  tiers: readonly Tier[],
  range: Range,
  takes: (head: BlockHead) => boolean = () => true,
  memory?: Allowance
): Promise<TierHead[]> {
  const oldest = await Promise.all(tiers.map((tier) => oldestOf(store, tier)));
  const found: TierHead[] = [];
  let open: Stretch[] = [{ after: range.after ?? 0, before: Number.MAX_SAFE_INTEGER }];
  let seen = 0;
  for (const [index, tier] of [...tiers.entries()].reverse()) {
    const isHeldInParts = ({ atMs }: BlockHead): boolean =>
      oldest
        .slice(0, index)
        .some((first) => first && (first.atMs <= atMs || first.fromMs <= (range.fromMs ?? -Infinity)));
    const left: Stretch[] = [];
    for (const stretch of open) {
      let { after } = stretch;
      let followsTaken = false;
      for await (const head of store.heads(tier.ledger, { ...range, ...stretch })) {
        const isWithin = head.atMs > stretch.after && head.last < stretch.before;
        const isTaken = isWithin && (isHeldInParts(head) ? takes(head) : !tier.isShortcut);
        if (isTaken) {
          left.push(...(followsTaken ? [] : [{ after, before: head.atMs }]));
          found.push({ ...head, tier });
          after = head.last;
        }
        followsTaken = isTaken;
        if (++seen % HEADS_PER_SLICE === 0) {
          memory?.grow(HEADS_PER_SLICE * HEAD_BYTES);
          await setImmediate();
        }
      }
      left.push({ after, before: stretch.before });
    }
    open = left;
  }
  return found.sort((one, other) => one.last - other.last);
}

/** A shortcut does not count, since it may have lost the part of a step that the others still hold. */
async function oldestOf(store: Store, { ledger, isShortcut }: Tier): Promise<BlockHead | undefined> {
  for await (const head of isShortcut ? [] : store.heads(ledger)) {
    return head;
  }
  return undefined;
}

/** Reads blocks in the order given, and lets other things run now and then. It passes over one that has just expired. */
export async function* blocksAt(store: Store, heads: readonly TierHead[]): AsyncGenerator<[HistoryBlock, TierHead]> {
  let cost = 0;
  for (const head of heads) {
    for await (const { content } of store.blocks(head.tier.ledger, { after: head.last - 1, before: head.last + 1 })) {
      const block = new HistoryBlock(content);
      cost += BLOCK_COST + block.ids.length * block.kpis.length;
      yield [block, head];
    }
    if (cost >= VALUES_PER_SLICE) {
      cost = 0;
      await setImmediate();
    }
  }
}
