import type { ResultMeta } from '../../model/api/results';
import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import { rewriteResults } from '../../partition/result-blocks';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import { Pacer } from '../../query/pacer';
import { ResultBlock } from '../../results/block/block';
import { type Converted, fromFormat1, isFormat1 } from '../../results/block/format-1';
import type { BlockContent } from '../../results/block/layout';
import type { FinishedBlock } from '../../results/block/writer';
import { keyEndOf } from '../../results/result-key';
import type { LoadedResult } from '../../results/storage';
import { checked, isIntact } from '../../store/encoding';
import type { Block, Store, Write } from '../../store/store';
import type { Stream } from '../../streams/stream';
import { parseInstant } from '../../time/instant';
import { isFields } from '../../values/fields';
import { stringifyJson } from '../../values/json';
import { packr } from '../../values/packing';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';

const BLOCKS_A_COMMIT = 500;
const BYTES_A_COMMIT = 2 * 1024 * 1024;
const RECEIPTS_A_COMMIT = 5000;

/** Is shown each result that format 1 stored for a stream, in order and with its number. */
export interface Converter {
  /** `writes` are committed with it. */
  convert(result: LoadedResult, number: number, writes: Write[]): Converted;
  /** For one that has been converted already, by an earlier start or another partition. */
  recall?(block: ResultBlock, row: number): Promise<void> | undefined;
}

function isInstant(text: Value | undefined): boolean {
  return (
    typeof text === 'string' &&
    unlessRejected(() => parseInstant(text)) !== undefined &&
    !Number.isNaN(Date.parse(text))
  );
}

/** Undefined for an event that no aggregator has made, and for a result whose `meta` was spoilt when it was mended. */
export function metaOf({ meta }: Fields): ResultMeta | undefined {
  const { id, count, start, end, firstEventAt, lastEventAt } = isFields(meta) ? meta : ({} as Fields);
  const isMade =
    typeof id === 'string' && Number.isInteger(count) && [start, end, firstEventAt, lastEventAt].every(isInstant);
  return isMade ? (meta as ResultMeta) : undefined;
}

export function keyOf({ id, start }: ResultMeta): string {
  return id + keyEndOf(Date.parse(start));
}

export function asFirstRevision(data: Fields, key?: string): Fields {
  const meta = metaOf(data);
  return meta ? { ...data, meta: { id: meta.id, key: key ?? keyOf(meta), revision: 1, ...(meta as Fields) } } : data;
}

export const AS_FIRST_REVISIONS: Converter = {
  convert: ({ data, part }) => ({ json: stringifyJson(asFirstRevision(data)), part }),
};

async function* oldBlocks(store: Store, hosted: Hosted, stream: Stream): AsyncGenerator<Block | ResultBlock> {
  const pacer = new Pacer();
  for await (const block of store.blocks(hosted.ledger(resultsLedger(stream)))) {
    // A damaged block is left for the read that needs it to report.
    const packed = isIntact(block.content) ? checked(block.content) : undefined;
    if (packed && isFormat1(packed)) {
      yield { ...block, content: packed };
    } else if (packed) {
      const content = packr.unpack(packed) as BlockContent;
      if (content.tag !== null) {
        return;
      }
      yield new ResultBlock(content, block.last - block.count + 1, block.atMs);
    }
    await pacer.pauseIfDue();
  }
}

/** Rewrites them in place, oldest first, so that it can go on after a kill. `store` is the one that has the results. */
export async function convertResults(
  runtime: Runtime,
  store: Store,
  hosted: Hosted,
  stream: Stream,
  converter: Converter
): Promise<void> {
  const pieces: Array<[FinishedBlock, { last: number; atMs: number }]> = [];
  const writes: Write[] = [];
  let bytes = 0;
  const commit = async (): Promise<void> => {
    await runtime.run(
      (transaction) => {
        transaction.touch(hosted);
        pieces.forEach(([piece, place]) => transaction.write(...rewriteResults(hosted, stream, piece, place)));
        writes.forEach((write) => transaction.write(write));
      },
      { scope: scopeOf(hosted), alone: true }
    );
    pieces.length = writes.length = bytes = 0;
  };

  for await (const block of oldBlocks(store, hosted, stream)) {
    if (block instanceof ResultBlock) {
      for (let row = 0; converter.recall && row < block.length; row++) {
        await (block.isKept(row) ? converter.recall(block, row) : undefined);
      }
      continue;
    }
    let last = block.last - block.count;
    for (const piece of fromFormat1(block.content, (result) => converter.convert(result, ++last, writes))) {
      pieces.push([piece, { last, atMs: block.atMs }]);
    }
    if (
      (bytes += block.content.length) >= BYTES_A_COMMIT ||
      pieces.length >= BLOCKS_A_COMMIT ||
      writes.length >= RECEIPTS_A_COMMIT
    ) {
      await commit();
    }
  }
  if (pieces.length > 0) {
    await commit();
  }
}
