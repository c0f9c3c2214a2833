import type { Store, Write } from '../../../store/store';
import type { SampledNode } from '../../../topology/read/sample';
import type { Allowance } from '../../../topology/sliced';
import { inSlices } from '../slices';

import { HistoryBlock } from './block';
import { blocksAt, cover, type TierHead } from './cover';
import { addEarlier, emptySummary, type Summary, SUMMARY_WIDTH } from './summary';
import type { Tier } from './tiers';

/** A step in which more nodes have come and gone takes several blocks. */
const MAX_NODES_PER_BLOCK = 20_000;
const NODE_BYTES = 1000;

/** Sums up blocks, the newest first, so that each node has its newest label and path. */
class StepBuilder {
  private readonly nodes: SampledNode[] = [];
  private readonly summaries = new Map<string, Summary>();
  private readonly head: { last: number; atMs: number; count: number; fromMs: number; toMs: number };

  constructor(
    private readonly kpis: readonly string[],
    private readonly intervalMs: number,
    { last, fromMs, toMs }: TierHead
  ) {
    this.head = { last, atMs: last, count: 0, fromMs, toMs };
  }

  /** Samples of different intervals weigh differently in a mean, so they stay apart. */
  canTake({ intervalMs }: HistoryBlock): boolean {
    return intervalMs === this.intervalMs && this.nodes.length < MAX_NODES_PER_BLOCK;
  }

  addEarlier(block: HistoryBlock, { atMs, count, fromMs, toMs }: TierHead, memory: Allowance): void {
    const { kpis, nodes, summaries, head } = this;
    const places = block.placesOf(kpis);
    const known = nodes.length;
    block.ids.forEach((id, node) => {
      let summary = summaries.get(id);
      if (!summary) {
        summaries.set(id, (summary = emptySummary(kpis.length)));
        nodes.push(block.nodes[node] as SampledNode);
      }
      addEarlier(summary, block.summaryOf(node), places);
    });
    memory.grow((nodes.length - known) * (NODE_BYTES + 16 * SUMMARY_WIDTH * kpis.length));
    head.atMs = atMs;
    head.count += count;
    head.fromMs = Math.min(head.fromMs, fromMs);
    head.toMs = Math.max(head.toMs, toMs);
  }

  async finish({ ledger }: Tier): Promise<Write> {
    const step = { kpis: this.kpis, nodes: this.nodes, summaries: [...this.summaries.values()] };
    return {
      type: 'putBlock',
      ledger,
      ...this.head,
      content: await inSlices(HistoryBlock.ofStep(step, this.intervalMs)),
    };
  }
}

/** The blocks of each step that has ended by `nowMs` and lies after the steady time `after`, oldest first. */
export async function endedSteps(
  store: Store,
  tiers: readonly Tier[],
  { stepMs }: Tier,
  { after, nowMs }: { after: number; nowMs: number }
): Promise<TierHead[][]> {
  const stepOf = (timeMs: number): number => Math.floor(timeMs / stepMs);
  const finer = tiers.filter((tier) => tier.stepMs < stepMs);
  const steps: TierHead[][] = [];
  let step: number | undefined;
  for (const head of await cover(store, finer, { after })) {
    if (stepOf(head.fromMs) !== step) {
      steps.push([]);
      step = stepOf(head.fromMs);
    }
    steps.at(-1)?.push(head);
  }
  return step === stepOf(nowMs) ? steps.slice(0, -1) : steps;
}

/** What stores one step. */
export async function stepWrites(
  store: Store,
  tier: Tier,
  heads: readonly TierHead[],
  kpis: readonly string[],
  memory: Allowance
): Promise<Write[]> {
  const writes: Write[] = [];
  let builder: StepBuilder | undefined;
  for await (const [block, head] of blocksAt(store, heads.toReversed())) {
    if (!builder?.canTake(block)) {
      writes.unshift(...(builder ? [await builder.finish(tier)] : []));
      builder = new StepBuilder(kpis, block.intervalMs, head);
    }
    builder.addEarlier(block, head, memory);
  }
  return builder ? [await builder.finish(tier), ...writes] : [];
}
