import type { Nth } from '../../batch/nth';
import type { Limit } from '../../exchange/witness';
import type { Hosted } from '../../partition/hosted';
import type { Runs } from '../../partition/kept/runs';
import { keptMarksLedger } from '../../partition/kept/setting';
import { readLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { type Mark, type Standing, UNLIMITED, marked } from '../../streams/kept/standing';
import type { Stream } from '../../streams/stream';
import { firstAbove } from '../../values/search';

import type { OpenSegment, Shelf } from './segments';

const MAX_BLOCK_NUMBERS = 16_384;

interface StoredMark {
  mark: Mark;
  /** From the first number, which the head has, to each next one. */
  steps: number[];
}

/** Notes what has been decided of some kept events. The segments themselves never change. */
export function mark(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream,
  numbers: Iterable<number>,
  decided: Mark
): void {
  const ascending = Float64Array.from(numbers).sort();
  transaction.touch(hosted);
  for (let from = 0; from < ascending.length; from += MAX_BLOCK_NUMBERS) {
    const part = ascending.subarray(from, from + MAX_BLOCK_NUMBERS);
    const steps = Array.from(part, (number, at) => number - (part[at - 1] ?? number));
    const stored: StoredMark = { mark: decided, steps };
    transaction.append(hosted, keptMarksLedger(root), stored, { fromMs: part[0], toMs: part.at(-1) });
  }
}

/** A kept event, or one of its items. */
export interface Marked {
  kept: number;
  nth?: Nth | undefined;
}

/** Events that have the same items share a mark. */
export function markEach(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream,
  all: readonly Marked[],
  decided: Mark
): void {
  const itemsOf = new Map<number, Nth[]>();
  const numbersOf = new Map<string, number[]>();
  const add = <Key, Entry>(lists: Map<Key, Entry[]>, key: Key, entry: Entry): unknown =>
    lists.get(key)?.push(entry) ?? lists.set(key, [entry]);
  all.forEach(({ kept, nth }) => (nth === undefined ? add(numbersOf, '', kept) : add(itemsOf, kept, nth)));
  itemsOf.forEach((items, kept) => add(numbersOf, items.join(), kept));
  numbersOf.forEach((numbers, items) =>
    mark(transaction, hosted, root, numbers, items === '' ? decided : { ...decided, items: items.split(',') })
  );
}

/** The marks on a range of a stream's kept events, as they are when it is read. */
export class Marks {
  /** Oldest first. */
  private constructor(private readonly marks: ReadonlyArray<{ mark: Mark; numbers: Float64Array }>) {}

  static async read({ store, hosted, root }: Shelf, after = 0, upTo?: number): Promise<Marks> {
    const marks = [];
    const range = { fromMs: after + 1, toMs: upTo };
    for await (const { content, fromMs } of readLedger<StoredMark>(store, hosted, keptMarksLedger(root), range)) {
      let number = fromMs;
      marks.push({ mark: content.mark, numbers: Float64Array.from(content.steps, (step) => (number += step)) });
    }
    return new Marks(marks);
  }

  /** Whether an event in this range of numbers has ever had such a mark. */
  hasAny(kind: Mark['kind'], first: number, last: number): boolean {
    return this.marks.some(({ mark: each, numbers }) => each.kind === kind && between(numbers, first, last).length > 0);
  }

  /** By place. An event that counts everywhere may have none. */
  standingsIn({ first, head, directory }: OpenSegment): Array<Standing | undefined> {
    const standings = standingsOf(directory.notes.limits);
    for (const { mark: each, numbers } of this.marks) {
      const changed = new Map<Standing, Standing>();
      for (const number of between(numbers, first, head.last)) {
        const before = standings[number - first] ?? UNLIMITED;
        const after = changed.get(before) ?? marked(before, each);
        changed.set(before, after);
        standings[number - first] = after;
      }
    }
    return standings;
  }
}

function between(numbers: Float64Array, first: number, last: number): Float64Array {
  return numbers.subarray(firstAbove(numbers, first - 1), firstAbove(numbers, last));
}

function standingsOf({ lengths, values }: Runs<readonly Limit[]>): Array<Standing | undefined> {
  const standings: Array<Standing | undefined> = [];
  let start = 0;
  values.forEach((limits, run) => {
    const end = start + (lengths[run] as number);
    if (limits.length > 0) {
      standings.length = end;
      standings.fill({ limits }, start, end);
    }
    start = end;
  });
  return standings;
}
