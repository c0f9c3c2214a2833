import { brotliDecompressSync } from 'node:zlib';

import type { Replaced } from '../../batch/item';
import { Times } from '../../batch/times';
import { fieldReader } from '../../values/fields';
import { packr } from '../../values/packing';
import type { Value } from '../../values/value';
import type { Part } from '../result';
import { LoadedResult, type SavedResult, loadPart, loadRecipe } from '../storage';

import { LINE_FEED } from './layout';
import { BlockWriter, type FinishedBlock } from './writer';

const FIX_ARRAY = 0x90;
const ARRAY_16 = 0xdc;

const readEnd = fieldReader('meta.end');

/** Format 1 packed a block as the list `[lines, [recipes, results]]`. */
export function isFormat1(packed: Uint8Array): boolean {
  return ((packed[0] as number) & 0xf0) === FIX_ARRAY;
}

/** What a result of format 1 is stored as. */
export interface Converted {
  json: string;
  part: Part | undefined;
  replaces?: Replaced | undefined;
}

/** Its states had no bound, so it is unpacked one result at a time, and may become several blocks. */
export function* fromFormat1(packed: Buffer, convert?: (result: LoadedResult) => Converted): Generator<FinishedBlock> {
  const reader = new ListReader(packed);
  reader.enterList();
  const text = reader.next<string | Buffer>();
  const lines = typeof text === 'string' ? Buffer.from(text) : brotliDecompressSync(text);
  reader.enterList();
  const recipes = reader.next<string[]>().map(loadRecipe);

  let writer: BlockWriter | undefined;
  const times = new Times(1);
  for (let left = reader.enterList(), start = 0; left > 0; left--) {
    const [, time, saved] = reader.next<SavedResult>();
    const end = left > 1 ? lines.indexOf(LINE_FEED, start) : lines.length;
    writer ??= new BlockWriter();
    if (convert || saved) {
      const result = new LoadedResult(
        lines.toString('utf8', start, end),
        BigInt(time),
        saved ? loadPart(saved, recipes) : undefined
      );
      addTo(writer, convert?.(result) ?? result, readEnd(result.data));
    } else {
      writer.addLine(lines, start, end);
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

function addTo(writer: BlockWriter, { json, part, replaces }: Converted, end: Value | undefined): void {
  const line = Buffer.from(json);
  writer.addLine(line, 0, line.length);
  if (part) {
    writer.addPart(part, end);
  }
  if (replaces) {
    writer.addReplacement(replaces, part);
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
