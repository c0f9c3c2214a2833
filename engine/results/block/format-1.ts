import { brotliDecompressSync } from 'node:zlib';

import { Times } from '../../batch/times';
import { fieldReader } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { type SavedResult, loadPart, loadRecipe } from '../storage';

import { LINE_FEED, packr } from './layout';
import { BlockWriter, type FinishedBlock } from './writer';

const FIX_ARRAY = 0x90;
const ARRAY_16 = 0xdc;

const readEnd = fieldReader('meta.end');

/** Format 1 packed a block as the list `[lines, [recipes, results]]`. */
export function isFormat1(packed: Uint8Array): boolean {
  return ((packed[0] as number) & 0xf0) === FIX_ARRAY;
}

/** Its states had no bound, so it is unpacked one result at a time, and may become several blocks. */
export function* fromFormat1(packed: Buffer): Generator<FinishedBlock> {
  const reader = new ListReader(packed);
  reader.enterList();
  const text = reader.next<string | Buffer>();
  const lines = typeof text === 'string' ? Buffer.from(text) : brotliDecompressSync(text);
  reader.enterList();
  const recipes = reader.next<string[]>().map(loadRecipe);

  let writer: BlockWriter | undefined;
  const times = new Times(1);
  for (let left = reader.enterList(), start = 0; left > 0; left--) {
    const [, time, part] = reader.next<SavedResult>();
    const end = left > 1 ? lines.indexOf(LINE_FEED, start) : lines.length;
    writer ??= new BlockWriter();
    writer.addLine(lines, start, end);
    if (part) {
      writer.addPart(loadPart(part, recipes), readEnd(parseJson(lines.toString('utf8', start, end)) as Fields));
    }
    times.set(0, time);
    writer.endRow(times, 0);
    start = end + 1;
    if (writer.isFull || left === 1) {
      yield writer.finish(null);
      writer = undefined;
    }
  }
}

/** Reads MessagePack piece by piece. */
class ListReader {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  /** Steps over the head of a list, and returns its length. */
  enterList(): number {
    const type = this.bytes[this.at++] as number;
    if (type < ARRAY_16) {
      return type - FIX_ARRAY;
    }
    const size = type === ARRAY_16 ? 2 : 4;
    this.at += size;
    return this.bytes.readUIntBE(this.at - size, size);
  }

  next<Item>(): Item {
    let item: unknown;
    packr.unpackMultiple(this.bytes.subarray(this.at), (value, _start, end = 0) => {
      item = value;
      this.at += end;
      return false;
    });
    return item as Item;
  }
}
