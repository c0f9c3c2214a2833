import { decode } from '../store/encoding';
import type { BlockHead, BlockQuery, LedgerId, Store } from '../store/store';
import type { Stream } from '../streams/stream';

export const ACTIVITY_LEDGER = 'activity';
export const TRASH_PREFIX = 'trash/';
export const HISTORY_LEDGER = 'history/metrics';

/** Solutions have random owners, so this one is no solution's. */
export const DISK_HISTORY: LedgerId = { owner: 'engine', name: HISTORY_LEDGER };

export function resultsLedger({ id }: Pick<Stream, 'id'>): string {
  return `results/${id}`;
}

/** Which results replace earlier ones. A block has the last number of their block, and the times of the earlier ones. */
export function replacementsLedger({ id }: Pick<Stream, 'id'>): string {
  return `replacements/${id}`;
}

export function rejectedLedger({ id }: Pick<Stream, 'id'>): string {
  return `rejected/${id}`;
}

export function trashLedger(jobId: number): string {
  return `${TRASH_PREFIX}${jobId}`;
}

/** What it takes to add to the ledgers of a `Holder`. */
export interface LedgerWriter<Holder> {
  readonly nowMs: number;
  append(
    holder: Holder,
    name: string,
    content: unknown,
    head?: Partial<Pick<BlockHead, 'count' | 'fromMs' | 'toMs'>>
  ): number;
}

export interface DecodedBlock<Content> extends BlockHead {
  /** The number of its first item. */
  first: number;
  content: Content;
}

export async function* readLedger<Content>(
  store: Store,
  hosted: { ledger(name: string): LedgerId },
  name: string,
  query?: BlockQuery
): AsyncGenerator<DecodedBlock<Content>> {
  for await (const block of store.blocks(hosted.ledger(name), query)) {
    yield { ...block, first: block.last - block.count + 1, content: decode<Content>(block.content) };
  }
}
