import { Codec, type Compressed, compressAside, planesOf } from '../../partition/kept/compression';
import { findRecords, recordText } from '../../partition/kept/record-text';
import { type StoredSegment, directoryOf, joinedExtent, joinedNotes } from '../../partition/kept/segment';
import type { Pacer } from '../../query/pacer';
import { HASH_COUNT } from '../../streams/kept/field-hashes';

import type { OpenSegment } from './segments';

/** A group's events are found by decompressing about one page of each segment. */
const PAGE_BYTES = 128 * 1024;

/** Text that the quick codec has shrunk to less than this share is small enough. */
const SMALL_ENOUGH = 0.2;

export interface Merged {
  /** It has no `pages` yet. */
  segment: StoredSegment;
  pages: Array<{ count: number; content: Compressed }>;
}

/** The events of several segments, in the order of their texts. */
interface Pile {
  text: Buffer;
  spans: Int32Array;
  places: Uint16Array;
  hashes: Uint16Array[];
}

async function pileOf(segments: readonly OpenSegment[], count: number, bytes: number, pacer: Pacer): Promise<Pile> {
  const [{ first, stored }] = segments as [OpenSegment];
  const hashes = stored.fields.map(() => new Uint16Array(count));
  const pile = {
    text: Buffer.allocUnsafe(bytes),
    spans: new Int32Array(2 * count),
    places: new Uint16Array(count),
    hashes,
  };
  let length = 0;
  for (const segment of segments) {
    const offset = segment.first - first;
    hashes.forEach((all, field) => all.set(segment.directory.hashesOf(field), offset));
    for await (const { position, places, text } of segment.pages()) {
      const spans = findRecords(text, places.length);
      for (let row = 0, at = offset + position; row < places.length; row++, at++) {
        pile.places[at] = offset + (places[row] as number);
        pile.spans[2 * at] = length + (spans[2 * row] as number);
        pile.spans[2 * at + 1] = length + (spans[2 * row + 1] as number);
      }
      length += text.copy(pile.text, length);
      await pacer.pauseIfDue();
    }
  }
  return pile;
}

/** The rows by their hashes, the first field's first. Equal ones stay in order. */
function orderOf({ hashes, places }: Pile): Uint16Array {
  let order = places.map((_, row) => row);
  for (const column of hashes.toReversed()) {
    const [starts, next] = [new Int32Array(HASH_COUNT + 1), new Uint16Array(order.length)];
    for (let row = 0; row < column.length; row++) {
      (starts[(column[row] as number) + 1] as number)++;
    }
    for (let hash = 1; hash < HASH_COUNT; hash++) {
      (starts[hash] as number) += starts[hash - 1] as number;
    }
    for (let at = 0; at < order.length; at++) {
      next[(starts[column[order[at] as number] as number] as number)++] = order[at] as number;
    }
    order = next;
  }
  return order;
}

function gathered(column: Uint16Array, rows: Uint16Array): Uint16Array {
  const values = new Uint16Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    values[at] = column[rows[at] as number] as number;
  }
  return values;
}

/** The rows of each page, with their text. */
function* pagesOf({ text, spans }: Pile, order: Uint16Array): Generator<{ rows: Uint16Array; text: Buffer }> {
  const ordered = new Int32Array(spans.length);
  for (let from = 0, to = 0; from < order.length; from = to) {
    for (let bytes = 0; to < order.length && bytes < PAGE_BYTES; to++) {
      const start = (ordered[2 * to] = spans[2 * (order[to] as number)] as number);
      bytes += (ordered[2 * to + 1] = spans[2 * (order[to] as number) + 1] as number) - start + 1;
    }
    yield { rows: order.subarray(from, to), text: recordText(text, ordered.subarray(2 * from, 2 * to)) };
  }
}

function codecFor(segments: readonly OpenSegment[]): Codec.quick | Codec.tight {
  const quick = segments.flatMap(({ stored: { text } }) => (text?.[0] === Codec.quick ? [text] : []));
  const saved = quick.reduce((sum, [, length, bytes]) => sum + SMALL_ENOUGH * length - bytes.length, 0);
  return saved > 0 ? Codec.quick : Codec.tight;
}

/** One segment of neighbours that have the same circumstances. */
export async function merged(segments: readonly OpenSegment[], pacer: Pacer): Promise<Merged> {
  const { setting, timing, fields, hasFates } = (segments[0] as OpenSegment).stored;
  const extent = joinedExtent(segments.map(({ stored }) => stored));
  const pile = await pileOf(segments, extent.count, extent.bytes, pacer);
  const [order, codec] = [orderOf(pile), codecFor(segments)];
  const compressing = [];
  for (const { rows, text } of pagesOf(pile, order)) {
    const content = compressAside(Buffer.concat([planesOf(gathered(pile.places, rows)), text]), codec);
    compressing.push(content.then((compressed) => ({ count: rows.length, content: compressed })));
    await pacer.pauseIfDue();
  }
  const pages = await Promise.all(compressing);
  const notes = joinedNotes(segments.map(({ directory }) => directory.notes));
  const hashes = pile.hashes.map((column) => gathered(column, order));
  const directory = await compressAside(directoryOf(hashes, notes), Codec.tight);
  return { segment: { setting, timing, fields, hasFates, ...extent, directory }, pages };
}
