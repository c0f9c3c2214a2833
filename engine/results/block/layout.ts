import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';

import { packr } from '../../values/packing';
import type { Stored } from '../../values/stored';

/** Bytes that are decoded only when a read needs them: as they are, or compressed, with their full length. */
export type Section = Uint8Array | readonly [compressed: Uint8Array, length: number];

/** A block of results as it is stored. Each section but `lines` is a list with an entry for each row. */
export interface BlockContent {
  /**
   * A result with no id of its own is delivered with the tag and its number. The tag is random, since a store that is
   * restored or copied gives out the same numbers again. Blocks of format 1 had none.
   */
  tag: string | null;
  /** The wall clock at their release. Null where format 1 stored them. */
  releasedMs: number | null;
  /** The JSON of each result, and a line feed. */
  lines: Section;
  /** How far each time lies after the one before, in milliseconds. */
  steps: Section;
  /** Null if all times are whole milliseconds. */
  nanos: Section | null;
  /** Null if no result is a part of a whole. */
  parts: PartSections | null;
  /** If it is absent, no part has `meta.partial`. */
  mayHavePartial?: true;
  /** Null if no row replaces an earlier revision. */
  replacements: Section | null;
  /** The rows that retention has left, if it has dropped others. Those are blank, and keep the numbering. */
  kept: Section | null;
}

/** What the parts of one period and recipe share: the recipe's index, `meta.end`, and how many states each has. */
export type PartLayout = readonly [recipe: number, end: string, width: number];

export interface PartSections {
  /** As JSON. */
  recipes: readonly string[];
  origins: readonly PartLayout[];
  /** The index of each row's origin, or NO_ORIGIN. */
  origin: Section;
  keys: Section;
  /** The `textHash` of each key in four bytes, so that a search for some groups decodes few keys. */
  keyHashes: Uint8Array;
  /** As JSON; null if no recipe has a lookup. */
  lookedUp: Section | null;
  /** By position in `Part.states`. A state that is no plain value is packed by itself, and so decoded by itself. */
  states: readonly Section[];
}

export const NO_ORIGIN = -1;
export const LINE_FEED = 0x0a;

const MIN_COMPRESSED_BYTES = 2000;
const FAST = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 16 };

/** It shares nothing with `bytes`. */
export function compressed(bytes: Uint8Array): Section {
  return bytes.length < MIN_COMPRESSED_BYTES
    ? Buffer.from(bytes)
    : [brotliCompressSync(bytes, { params: FAST, chunkSize: Math.max(1024, bytes.length >> 2) }), bytes.length];
}

export function lengthOf(section: Section): number {
  return section instanceof Uint8Array ? section.length : section[1];
}

export function bytesOf(section: Section): Buffer {
  // One chunk that is not filled, so that Node neither joins chunks nor makes another.
  return section instanceof Uint8Array
    ? Buffer.from(section.buffer, section.byteOffset, section.length)
    : brotliDecompressSync(section[0], { chunkSize: section[1] + 1 });
}

export function listOf<Entry extends Stored>(section: Section): Entry[] {
  return packr.unpack(bytesOf(section)) as Entry[];
}
