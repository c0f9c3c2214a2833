import type { BlockRequest, Loading } from '../state/loading';
import { decode } from '../store/encoding';
import type { Store, Write } from '../store/store';

type Unstored = Extract<Write, { type: 'putBlock' }>;

function isAskedFor({ ledger, last, count, ...times }: Unstored, request: BlockRequest): boolean {
  const { after = 0, before = Infinity, fromMs = -Infinity, toMs = Infinity } = request;
  const isInLedger = ledger.owner === request.stateId && ledger.name === request.ledger;
  return isInLedger && last > after && last - count + 1 < before && times.toMs >= fromMs && times.fromMs <= toMs;
}

/** Runs work to its end, and gives it the blocks that it asks for: from the store, and from `writes` that wait for it. */
export async function fulfil<Result>(
  work: Loading<Result>,
  store: Pick<Store, 'blocks'>,
  writes: readonly Write[] = [],
  betweenBlocks?: () => Promise<void> | undefined
): Promise<Result> {
  const unstored = writes.filter((write) => write.type === 'putBlock');
  let step = work.next();
  for (; !step.done; step = work.next()) {
    const request = step.value;
    const { stateId: owner, ledger: name, take, ...query } = request;
    for await (const { content, last } of store.blocks({ owner, name }, query)) {
      take(decode(content), last);
      await betweenBlocks?.();
    }
    unstored.filter((each) => isAskedFor(each, request)).forEach(({ content, last }) => take(decode(content), last));
  }
  return step.value;
}
