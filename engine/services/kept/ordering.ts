import { type Compressed, Quality, ascending, compressAside, planesOf } from '../../partition/kept/compression';
import { findRecords } from '../../partition/kept/record-text';
import { type StoredSegment, directoryOf, joinedExtent, joinedNotes } from '../../partition/kept/segment';
import type { Pacer } from '../../query/pacer';
import { HASH_COUNT } from '../../streams/kept/field-hashes';

import type { OpenSegment } from './segments';

/** A group's events are found by decompressing about one page of each segment. */
const PAGE_BYTES = 128 * 1024;

/** Text that ingest has shrunk to less than this share is not worth much more time. */
const SMALL_ENOUGH = 0.3;

const PAGES_AT_ONCE = 2;

export interface Merged {
  /** It has no `pages` yet. */
  segment: StoredSegment;
  pages: Array<{ count: number; content: Compressed }>;
}

/** The events of several segments, in the order of their texts. */
interface Pile {
  /** With as much room again. */
  text: Buffer;
  /** Each takes in the byte that ends its record. */
  spans: Int32Array;
  places: Uint16Array;
  hashes: Uint16Array[];
}

/** The last merge's room. Fresh memory of this size is slow to touch, and brings on full collections. */
let spare: WeakRef<Buffer> | undefined;

function takeRoom(bytes: number): Buffer {
  const room = spare?.deref();
  spare = undefined;
  return room && room.length >= bytes ? room : Buffer.allocUnsafeSlow(Math.ceil(1.1 * bytes));
}

async function pileOf(segments: readonly OpenSegment[], count: number, bytes: number, pacer: Pacer): Promise<Pile> {
  const [{ first, stored }] = segments as [OpenSegment];
  const hashes = stored.fields.map(() => new Uint16Array(count));
  const pile = {
    text: takeRoom(2 * (bytes + count)),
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
        pile.spans[2 * at + 1] = length + (spans[2 * row + 1] as number) + 1;
      }
      length += text.copy(pile.text, length);
      await pacer.pauseIfDue();
    }
  }
  return pile;
}

/** The rows by their hashes, the first field's first. Equal ones stay in order. */
function orderOf({ hashes, places }: Pile): Uint16Array {
  let order = ascending(places.length);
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

/** Lays each page out behind the pile's text, where copying a record makes no object. */
function* pagesOf({ text, spans, places }: Pile, order: Uint16Array): Generator<{ count: number; bytes: Buffer }> {
  let written = spans.at(-1) as number;
  for (let from = 0, to = 0; from < order.length; from = to) {
    for (let bytes = 0; to < order.length && bytes < PAGE_BYTES; to++) {
      bytes += (spans[2 * (order[to] as number) + 1] as number) - (spans[2 * (order[to] as number)] as number);
    }
    const pageStart = written;
    written += planesOf(gathered(places, order.subarray(from, to))).copy(text, written);
    for (let at = from; at < to; at++) {
      const start = spans[2 * (order[at] as number)] as number;
      const end = spans[2 * (order[at] as number) + 1] as number;
      text.copyWithin(written, start, end);
      written += end - start;
    }
    yield { count: to - from, bytes: text.subarray(pageStart, written) };
  }
}

function qualityFor(segments: readonly OpenSegment[]): Quality {
  const texts = segments.flatMap(({ stored: { text } }) => (text ? [text] : []));
  const room = texts.reduce((sum, [length, bytes]) => sum + SMALL_ENOUGH * length - bytes.length, 0);
  return room > 0 ? Quality.quick : Quality.tight;
}

/** One segment of neighbours that have the same circumstances. */
export async function merged(segments: readonly OpenSegment[], pacer: Pacer): Promise<Merged> {
  const { setting, timing, fields, hasFates } = (segments[0] as OpenSegment).stored;
  const extent = joinedExtent(segments.map(({ stored }) => stored));
  const pile = await pileOf(segments, extent.count, extent.bytes, pacer);
  const [order, quality] = [orderOf(pile), qualityFor(segments)];
  const compressing = [];
  for (const { count, bytes } of pagesOf(pile, order)) {
    compressing.push(compressAside(bytes, quality).then((content) => ({ count, content })));
    // Commits need the same threads.
    await compressing.at(-1 - PAGES_AT_ONCE);
    await pacer.pauseIfDue();
  }
  const pages = await Promise.all(compressing);
  spare = new WeakRef(pile.text);
  const notes = joinedNotes(segments.map(({ directory }) => directory.notes));
  const hashes = pile.hashes.map((column) => gathered(column, order));
  const directory = await compressAside(directoryOf(hashes, notes), Quality.quick);
  return { segment: { setting, timing, fields, hasFates, ...extent, directory }, pages };
}
