import { LRUCache } from 'lru-cache';

import { MINUTE_MS } from '../../model/duration';
import type { MemoryBudget, Reservation } from '../../partition/memory/budget';
import type { ResultBlock } from '../../results/block/block';
import type { Stream } from '../../streams/stream';

import type { ReplacedResults } from './replaced';
import type { WholeIndex } from './whole-index';

/** Few enough to search one by one. */
const MAX_ENTRIES = 256;

/** Smaller blocks are read again as quickly. */
const LEAST_ROWS = 50;

/** A block's lists of keys and states, once decoded. */
const ROW_BYTES = 150;

interface Entry {
  /** An edit makes a new one, so nothing kept outlasts it. */
  stream: WeakRef<Stream>;
  reservation: Reservation;
  block?: ResultBlock;
  index?: WholeIndex;
  replaced?: ReplacedResults;
  filter?: string;
}

/** What one page of results leaves for the next. */
export class ReadCache {
  private readonly entries: LRUCache<object, Entry>;

  constructor(
    private readonly budget: MemoryBudget,
    readonly bytes: number
  ) {
    this.entries = new LRUCache({
      max: MAX_ENTRIES,
      maxSize: Math.floor(bytes),
      ttl: MINUTE_MS,
      ttlAutopurge: true,
      updateAgeOnGet: true,
      dispose: ({ reservation }) => reservation.release(),
    });
  }

  /** The index whose stretch goes on after a number. */
  index(stream: Stream, filter: string, after: number): WholeIndex | undefined {
    return this.find(stream, (entry) => entry.filter === filter && holds(entry.index, after))?.index;
  }

  keepIndex(org: number, stream: Stream, filter: string, index: WholeIndex): void {
    this.keep(org, index, index.bytes + filter.length, { stream: new WeakRef(stream), filter, index });
  }

  /** It is the caller's alone until it is kept again, since a later read takes it further. */
  takeReplaced(
    stream: Stream,
    name: string,
    serves: (replaced: ReplacedResults) => boolean
  ): ReplacedResults | undefined {
    const isWanted = ({ filter, replaced }: Entry): boolean => filter === name && !!replaced && serves(replaced);
    const replaced = this.find(stream, isWanted)?.replaced;
    if (replaced) {
      this.drop(replaced);
    }
    return replaced;
  }

  keepReplaced(org: number, stream: Stream, name: string, replaced: ReplacedResults): void {
    this.keep(org, replaced, replaced.index.bytes + name.length, {
      stream: new WeakRef(stream),
      filter: name,
      replaced,
    });
  }

  block(stream: Stream, number: number): ResultBlock | undefined {
    return this.find(stream, ({ block }) => block !== undefined && block.first <= number && number <= block.last)
      ?.block;
  }

  keepBlock(org: number, stream: Stream, block: ResultBlock): void {
    if (block.length >= LEAST_ROWS) {
      const size = block.jsonBytes + ROW_BYTES * block.length + 2 * (block.parts?.bytes ?? 0);
      this.keep(org, block, size, { stream: new WeakRef(stream), block });
    }
  }

  drop(kept: object): void {
    this.entries.delete(kept);
  }

  clear(): void {
    this.entries.clear();
  }

  /** Only while memory is plentiful, since other work cannot ask for it back. */
  private keep(org: number, kept: object, size: number, entry: Omit<Entry, 'reservation'>): void {
    this.drop(kept);
    if (size < this.bytes && size + this.bytes < this.budget.roomForWork(org)) {
      this.entries.set(kept, { ...entry, reservation: this.budget.reserve(org, 'A cache', size) }, { size });
    }
  }

  private find(stream: Stream, matches: (entry: Entry) => boolean): Entry | undefined {
    return this.entries.find((entry) => matches(entry) && entry.stream.deref() === stream);
  }
}

function holds(index: WholeIndex | undefined, after: number): boolean {
  return index !== undefined && index.after <= after && after < index.upTo;
}
