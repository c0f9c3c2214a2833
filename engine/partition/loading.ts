import type { BlockRequest, Loading } from '../state/loading';
import { decode } from '../store/encoding';
import type { Store, Write } from '../store/store';

type Unstored = Extract<Write, { type: 'putBlock' }>;

function askedAmong(unstored: readonly Unstored[], { stateId, ledger, blocks }: BlockRequest): Unstored[] {
  const own = unstored.filter(({ ledger: { owner, name } }) => owner === stateId && name === ledger);
  if ('fromMs' in blocks) {
    return own.filter(({ fromMs, toMs }) => toMs >= blocks.fromMs && fromMs <= blocks.toMs);
  }
  const lasts = new Set(own.length > 0 ? blocks : []);
  return own.filter(({ last }) => lasts.has(last));
}

/** Runs work to its end, and gives it the blocks that it asks for: from the store, and from `writes` that wait for it. */
export async function fulfil<Result>(
  work: Loading<Result>,
  store: Pick<Store, 'blocks' | 'blocksAt'>,
  writes: readonly Write[] = [],
  betweenBlocks?: () => Promise<void> | undefined
): Promise<Result> {
  const unstored = writes.filter((write) => write.type === 'putBlock');
  let step = work.next();
  for (; !step.done; step = work.next()) {
    const request = step.value;
    const { stateId: owner, ledger: name, take, blocks } = request;
    const stored = 'fromMs' in blocks ? store.blocks({ owner, name }, blocks) : store.blocksAt({ owner, name }, blocks);
    for await (const { content, last } of stored) {
      take(decode(content), last);
      await betweenBlocks?.();
    }
    askedAmong(unstored, request).forEach(({ content, last }) => take(decode(content), last));
    await betweenBlocks?.();
  }
  return step.value;
}
