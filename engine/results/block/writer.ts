import type { TimedBatch } from '../../batch/batch';
import { ByteWriter } from '../../batch/byte-writer';
import type { Column } from '../../batch/column';
import type { Replaced } from '../../batch/item';
import type { Times } from '../../batch/times';
import { stringifyJson } from '../../values/json';
import { pack } from '../../values/packing';
import type { Stored } from '../../values/stored';
import { textHash } from '../../values/text-hash';
import type { Value } from '../../values/value';
import type { Part, Recipe } from '../result';

import {
  type BlockContent,
  LINE_FEED,
  NO_ORIGIN,
  type PartLayout,
  type PartSections,
  type Section,
  compressed,
} from './layout';
import { ReplacementsWriter, type SavedReplacements } from './replacements';

const BLOCK_ROWS = 2000;

/** A block ends with the result that takes it past this, before compression and with its states. */
const BLOCK_BYTES = 1024 * 1024;

const NUMBER_BYTES = 8;
const BLANK_LINE = '{}\n';

/** The lines of the last finished block, for the next to fill: fresh memory costs more than the copy into it. */
let spareLines: ByteWriter | undefined;

export interface FinishedBlock {
  content: BlockContent;
  replacements: SavedReplacements | undefined;
  count: number;
  /** The earliest and the latest time. */
  fromMs: number;
  toMs: number;
}

/** Gathers results into one block. */
export class BlockWriter {
  private count = 0;
  private fromMs = Infinity;
  private toMs = -Infinity;
  private readonly lines = spareLines ?? new ByteWriter();
  private readonly steps: number[] = [];
  private nanos: number[] | undefined;
  private lastMs = 0;
  private kept: number[] | undefined;
  private parts: PartsWriter | undefined;
  private replacements: ReplacementsWriter | undefined;

  constructor() {
    spareLines = undefined;
  }

  get isFull(): boolean {
    return this.count >= BLOCK_ROWS || this.bytes >= BLOCK_BYTES;
  }

  private get bytes(): number {
    return this.lines.length + (this.parts?.bytes ?? 0);
  }

  /** Takes the batch's rows from the place `from` on, until it is full. Returns the place of the first that is left. */
  fill({ events, rows, times, trails }: TimedBatch, from: number): number {
    const { lines } = this;
    const { bytes = lines.bytes, spans } = events.jsonSpans?.() ?? {};
    let ends: Column | undefined;
    // Lines that follow each other in `bytes` are copied as one run.
    let runStart = 0;
    let runEnd = 0;
    let at = from;
    for (; at < rows.length && this.count < BLOCK_ROWS && this.bytes + runEnd - runStart < BLOCK_BYTES; at++) {
      const row = rows[at] as number;
      const start = spans ? (spans[2 * row] as number) : -1;
      if (runEnd > 0 && (start !== runEnd + 1 || bytes[runEnd] !== LINE_FEED)) {
        this.addLine(bytes, runStart, runEnd);
        runStart = runEnd = 0;
      }
      if (spans && start >= 0) {
        runStart = runEnd > 0 ? runStart : start;
        runEnd = spans[2 * row + 1] as number;
      } else {
        lines.text(events.json(row));
        lines.byte(LINE_FEED);
      }
      const part = trails.part(row);
      // A session's states are for the topologies alone: it is no part of a larger result.
      if (part && !part.recipe.ofSessions) {
        this.addPart(part, (ends ??= events.column('meta.end')).value(row));
      }
      const replaced = trails.replaces(row);
      if (replaced) {
        this.addReplacement(replaced, part);
      }
      this.endRow(times, row);
    }
    if (runEnd > 0) {
      this.addLine(bytes, runStart, runEnd);
    }
    return at;
  }

  addLine(bytes: Uint8Array, start: number, end: number): void {
    this.lines.copy(bytes, start, end);
    this.lines.byte(LINE_FEED);
  }

  addPart(part: Part, end: Value | undefined): void {
    (this.parts ??= new PartsWriter()).add(
      this.count,
      part,
      typeof end === 'string' ? end : stringifyJson(end ?? null)
    );
  }

  addReplacement(replaced: Replaced, part: Part | undefined): void {
    (this.replacements ??= new ReplacementsWriter()).add(this.count, replaced, part);
  }

  /** Follows a result's line, part and replacement. */
  endRow(times: Times, row: number): void {
    const ms = times.ms[row] as number;
    const nanos = times.nanos[row] as number;
    this.steps.push(ms - this.lastMs);
    this.lastMs = ms;
    this.fromMs = ms < this.fromMs ? ms : this.fromMs;
    this.toMs = ms > this.toMs ? ms : this.toMs;
    if (nanos !== 0) {
      setAt((this.nanos ??= []), this.count, nanos, 0);
    }
    this.count++;
  }

  /** Rows that retention has dropped, after one that it has kept. They only hold their numbers. */
  addBlanks(count: number): void {
    (this.kept ??= []).push(this.count - 1);
    this.lines.text(BLANK_LINE.repeat(count));
    this.steps.push(...Array<number>(count).fill(0));
    this.count += count;
  }

  /** It cannot be used afterwards. */
  finish(tag: string | null, releasedMs: number | null = null): FinishedBlock {
    const { lines, steps, nanos, parts, kept } = this;
    const replacements = this.replacements?.finish();
    const content = {
      tag,
      releasedMs,
      lines: compressed(lines.written),
      steps: pack(steps),
      nanos: nanos ? pack(nanos) : null,
      parts: parts?.finish() ?? null,
      replacements: replacements?.content ?? null,
      kept: kept ? pack(kept) : null,
      ...(parts && hasPartial(lines.written) && { mayHavePartial: true as const }),
    };
    lines.length = 0;
    spareLines = lines.bytes.length <= 2 * BLOCK_BYTES ? lines : undefined;
    return { content, replacements, count: this.count, fromMs: this.fromMs, toMs: this.toMs };
  }
}

function hasPartial({ buffer, byteOffset, length }: Uint8Array): boolean {
  const lines = Buffer.from(buffer, byteOffset, length);
  // Node finds a text of under eight bytes ten times sooner.
  return lines.includes('partial') && lines.includes('partial":true');
}

/** A list may end early, but has no holes. */
function setAt<Entry>(list: Entry[], row: number, entry: Entry, filler: Entry): void {
  while (list.length < row) {
    list.push(filler);
  }
  list.push(entry);
}

function hashesOf(keys: readonly string[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(4 * keys.length));
  for (let row = 0; row < keys.length; row++) {
    view.setInt32(4 * row, textHash(keys[row] as string), true);
  }
  return new Uint8Array(view.buffer);
}

class PartsWriter {
  bytes = 0;
  private readonly recipes: Recipe[] = [];
  private readonly origins: PartLayout[] = [];
  private readonly originsByEnd: Array<Map<string, number>> = [];
  private readonly origin: number[] = [];
  private readonly keys: string[] = [];
  private readonly lookedUp: Array<string | null> = [];
  private readonly states: Stored[][] = [];
  /** Parts that follow each other mostly have the same origin. */
  private last: { recipe?: Recipe; end?: string; width?: number; origin: number } = { origin: NO_ORIGIN };
  /** The positions whose states are worth compressing. */
  private readonly bulky = new Set<number>();

  add(row: number, { key, recipe, lookedUp, states: saved }: Part, end: string): void {
    const states = saved as readonly Stored[];
    const { origin, keys, last } = this;
    if (last.recipe !== recipe || last.end !== end || last.width !== states.length) {
      this.last = { recipe, end, width: states.length, origin: this.originOf(recipe, end, states.length) };
    }
    // Each list has a `push` of its own: one that serves lists of all kinds is several times slower.
    while (origin.length < row) {
      origin.push(NO_ORIGIN);
      keys.push('');
    }
    origin.push(this.last.origin);
    keys.push(key);
    this.bytes += key.length + NUMBER_BYTES * states.length;
    if (lookedUp.length > 0) {
      const json = stringifyJson(lookedUp);
      setAt(this.lookedUp, row, json, null);
      this.bytes += json.length;
    }
    for (let position = 0; position < states.length; position++) {
      let state = states[position] ?? null;
      if (typeof state === 'string' || (typeof state === 'object' && state !== null)) {
        state = typeof state === 'string' ? state : pack(state);
        this.bytes += state.length;
        this.bulky.add(position);
      }
      const list = (this.states[position] ??= []);
      while (list.length < row) {
        list.push(null);
      }
      list.push(state);
    }
  }

  finish(): PartSections {
    const sectionOf = (states: Stored[], position: number): Section =>
      this.bulky.has(position) ? compressed(pack(states)) : pack(states);
    return {
      recipes: this.recipes.map((recipe) => JSON.stringify(recipe)),
      origins: this.origins,
      origin: pack(this.origin),
      keys: pack(this.keys),
      keyHashes: hashesOf(this.keys),
      lookedUp: this.lookedUp.length > 0 ? compressed(pack(this.lookedUp)) : null,
      states: this.states.map(sectionOf),
    };
  }

  private originOf(recipe: Recipe, end: string, width: number): number {
    const known = this.recipes.indexOf(recipe);
    const index = known >= 0 ? known : this.recipes.push(recipe) - 1;
    const byEnd = (this.originsByEnd[index] ??= new Map());
    let origin = byEnd.get(end);
    if (origin === undefined || this.origins[origin]?.[2] !== width) {
      byEnd.set(end, (origin = this.origins.push([index, end, width]) - 1));
    }
    return origin;
  }
}
