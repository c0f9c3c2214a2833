import type { SpillSpace } from '../../state/spill';

import { DIGEST_WORDS } from './chaskey';
import { Generation, type Visitor } from './generation';
import { type Spilling, sightingBytes } from './sightings';

const MAX_PAGE_LENGTH = 64;
const SMALLEST_GENERATION = 256;

/** With nowhere to spill, it only decides how large generations get. */
const DEFAULT_HOT_BYTES = 6 * 1024 * 1024;

/** A generation has room for this many times the ids that are live at its start, so that there are few to search. */
const GROWTH = 8;

/** The largest generation is this many times what stays in memory, or else this share of all ids. */
const LARGEST = 16;

/** Bounds the pause at the end of a generation. One would do to keep their number from growing. */
const MAX_MERGES = 2;

function spillingTo(spillSpace: SpillSpace | undefined, entryWords: number): Spilling {
  const fitting = (spillSpace?.spillAboveBytes ?? DEFAULT_HOT_BYTES) / sightingBytes(entryWords);
  const hotLength = 2 ** Math.floor(Math.log2(Math.max(2, fitting)));
  return { entryWords, spillSpace, hotLength, pageLength: Math.min(MAX_PAGE_LENGTH, hotLength) };
}

function liveIn(generations: readonly Generation[]): number {
  return generations.reduce((sum, { liveCount }) => sum + liveCount, 0);
}

/**
 * When each digest was last seen. Sightings fill one generation after another, and a digest has at most one that is
 * live. A generation goes once it has none, and neighbours that have few are merged.
 */
export class DigestIndex {
  size = 0;
  /** By rising number. */
  private generations: Generation[] = [];
  private filling: Generation | undefined;
  private lastNumber = 0;
  private spilling: Spilling;

  /** With more words than a digest has, it keeps those that follow each. */
  constructor(entryWords = DIGEST_WORDS) {
    this.spilling = spillingTo(undefined, entryWords);
  }

  get bytes(): number {
    return this.generations.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  /** No digest was last seen before it. */
  get oldestMs(): number {
    return this.generations.reduce((earliestMs, { oldestMs }) => Math.min(earliestMs, oldestMs), Infinity);
  }

  spillTo(spillSpace: SpillSpace): void {
    this.spilling = spillingTo(spillSpace, this.spilling.entryWords);
  }

  /** Speeds up what is done next with these digests. */
  prefetch(digests: Int32Array, from: number, to: number, areNew: boolean): void {
    const { generations } = this;
    for (let at = areNew ? Math.max(0, generations.length - 1) : 0; at < generations.length; at++) {
      (generations[at] as Generation).prefetch(digests, from, to, DIGEST_WORDS);
    }
  }

  /** Returns when it was last seen, or -Infinity. If `nowMs` is later, its entry is replaced. `found` gets the one that it had. */
  see(digests: Int32Array, at: number, nowMs: number, found?: Int32Array): number {
    const { generations } = this;
    for (let index = generations.length - 1; index >= 0; index--) {
      const generation = generations[index] as Generation;
      const position = generation.find(digests, at);
      if (position >= 0) {
        const seenMs = generation.timeAt(position);
        if (found) {
          generation.copyEntry(position, found);
        }
        if (seenMs < nowMs) {
          generation.remove(position);
          this.size -= 1;
          this.addNew(digests, at, nowMs);
        }
        return seenMs;
      }
    }
    if (nowMs > -Infinity) {
      this.addNew(digests, at, nowMs);
    }
    return -Infinity;
  }

  seenAtMs(digests: Int32Array, at: number): number {
    return this.see(digests, at, -Infinity);
  }

  /** For a digest that it is known not to have. */
  addNew(digests: Int32Array, at: number, atMs: number): void {
    const { filling } = this;
    (filling && filling.length < filling.capacity ? filling : this.nextGeneration()).add(digests, at, atMs);
    this.size += 1;
  }

  forgetUpTo(limitMs: number): void {
    this.generations.forEach((generation) => generation.oldestMs <= limitMs && generation.forgetUpTo(limitMs));
    this.size = liveIn(this.generations);
    this.dropEmpty();
  }

  countBetween(afterMs: number, upToMs: number): number {
    return this.generations.reduce((sum, generation) => sum + generation.countBetween(afterMs, upToMs), 0);
  }

  /** Shows each digest that it has now and does not see again, some maybe twice. It may change after every page. */
  *visitAll(visit: Visitor): Generator<void> {
    // Newest first, since a merged generation has the lowest number of its parts.
    for (let number = this.lastNumber; ;) {
      const generation = this.generations.findLast((each) => each.number <= number);
      if (!generation) {
        return;
      }
      const { pageCount } = generation;
      let page = 0;
      for (; page < pageCount && this.generations.includes(generation); page++) {
        yield generation.visitPage(page, visit);
      }
      number = generation.number - Number(page === pageCount);
    }
  }

  close(): void {
    this.generations.forEach((generation) => generation.close());
  }

  private dropEmpty(): void {
    this.generations.forEach((generation) => generation.liveCount === 0 && generation.close());
    this.generations = this.generations.filter(({ liveCount }) => liveCount > 0);
    this.filling = this.filling?.liveCount ? this.filling : undefined;
  }

  private nextGeneration(): Generation {
    const largest = Math.max(LARGEST * this.spilling.hotLength, Math.ceil(this.size / LARGEST));
    this.filling?.seal();
    this.dropEmpty();
    this.mergeSmall(largest);
    const capacity = Math.min(Math.max(GROWTH * this.size, SMALLEST_GENERATION), largest);
    this.filling = new Generation(++this.lastNumber, capacity, this.spilling);
    this.generations.push(this.filling);
    return this.filling;
  }

  /** Merges where that drops many dead sightings, or takes next to no time. */
  private mergeSmall(largest: number): void {
    const { generations } = this;
    for (let from = 0, merges = 0; from < generations.length && merges < MAX_MERGES; from++) {
      const first = generations[from] as Generation;
      let to = from + 1;
      while (to < generations.length && liveIn(generations.slice(from, to + 1)) <= largest / 2) {
        to++;
      }
      const parts = generations.slice(from, to);
      const isSparse = parts.some(({ liveCount, capacity }) => 2 * liveCount < capacity);
      if (isSparse || (parts.length > 1 && liveIn(parts) <= largest / 16)) {
        generations.splice(from, parts.length, this.merged(first.number, parts));
        merges++;
      }
    }
  }

  private merged(number: number, parts: readonly Generation[]): Generation {
    const whole = new Generation(number, liveIn(parts), this.spilling);
    for (const part of parts) {
      part.copyTo(whole);
      part.close();
    }
    whole.seal();
    return whole;
  }
}
