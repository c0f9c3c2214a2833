import { ResultBlock } from '../../results/block/block';
import { fromFormat1, isFormat1 } from '../../results/block/format-1';
import { type BlockContent } from '../../results/block/layout';
import type { RenamedValues } from '../../results/renamed-values';
import { checked } from '../../store/encoding';
import type { BlockQuery, LedgerId, Store } from '../../store/store';
import { packr } from '../../values/packing';

/** Blocks of format 1 that are not yet rewritten are converted, so that all else knows only today's. */
export async function* readBlocks(
  store: Store,
  ledger: LedgerId,
  query: BlockQuery,
  renamed?: RenamedValues
): AsyncGenerator<ResultBlock> {
  const { after = 0, before = Infinity } = query;
  for await (const { last, count, atMs, content: stored } of store.blocks(ledger, query)) {
    const packed = checked(stored);
    const first = last - count + 1;
    if (isFormat1(packed)) {
      const pieces = piecesOf(packed, first);
      for (const piece of query.newestFirst ? [...pieces].reverse() : pieces) {
        if (piece.first + piece.count - 1 > after && piece.first < before) {
          yield new ResultBlock(piece.content, piece.first, atMs, renamed);
        }
      }
      continue;
    }
    const block = new ResultBlock(packr.unpack(packed) as BlockContent, first, atMs, renamed);
    if (block.length === count) {
      yield block;
    } else {
      // It was rewritten as several after the store had listed it.
      yield* readBlocks(
        store,
        ledger,
        { ...query, after: Math.max(after, first - 1), before: Math.min(before, last + 1) },
        renamed
      );
    }
  }
}

function* piecesOf(
  packed: Parameters<typeof fromFormat1>[0],
  firstOfAll: number
): Generator<{ content: BlockContent; first: number; count: number }> {
  let first = firstOfAll;
  for (const { content, count } of fromFormat1(packed)) {
    yield { content, first, count };
    first += count;
  }
}
