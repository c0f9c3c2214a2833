import type { Stored } from '../../values/stored';
import { detach, groupText, groupValue } from '../../values/grouping';
import { compareValues } from '../../values/numbers';
import type { Value } from '../../values/value';

import type { Growing, Operation, Source } from './operation';

class DistinctValues implements Growing {
  readonly texts = new Set<string>();
  readonly outdated = 0;
  /** Null while all of them are growth, so that a state that is never saved keeps no second list. */
  private unsaved: string[] | null = null;

  get size(): number {
    return this.texts.size;
  }

  has(text: string): boolean {
    return this.texts.has(text);
  }

  /** The text is new, and safe to keep. */
  insert(text: string): void {
    this.texts.add(text);
    this.unsaved?.push(text);
  }

  whole(): Stored[] {
    return [...this.texts];
  }

  takeGrowth(): Stored[] {
    const growth = this.unsaved ?? this.whole();
    this.unsaved = [];
    return growth;
  }

  restore(growth: readonly Stored[]): void {
    growth.forEach((text) => this.texts.add(text as string));
    this.unsaved = [];
  }

  regrow(): void {
    this.unsaved = null;
  }
}

/** Saved as texts and their counts, in turn. A later count replaces an earlier one. */
class Frequencies implements Growing {
  readonly counts = new Map<string, number>();
  /** The most frequent; of several, the least. Counts only rise, so it is never searched for. */
  leader = '';
  private leaderCount = 0;
  private unsaved: Set<string> | null = null;
  private savedCounts = 0;

  get size(): number {
    return this.counts.size;
  }

  get outdated(): number {
    return Math.max(0, this.savedCounts - this.size);
  }

  has(text: string): boolean {
    return this.counts.has(text);
  }

  increase(text: string, by: number): void {
    const count = this.counts.get(text);
    this.set(count === undefined ? detach(text) : text, (count ?? 0) + by);
    this.unsaved?.add(text);
  }

  whole(): Stored[] {
    return [...this.counts].flat();
  }

  takeGrowth(): Stored[] {
    const growth = [...(this.unsaved ?? this.counts.keys())].flatMap((text) => [text, this.counts.get(text) ?? 0]);
    this.savedCounts += growth.length / 2;
    this.unsaved = new Set();
    return growth;
  }

  restore(growth: readonly Stored[]): void {
    for (let index = 0; index < growth.length; index += 2) {
      this.set(growth[index] as string, growth[index + 1] as number);
    }
    this.savedCounts += growth.length / 2;
    this.unsaved ??= new Set();
  }

  regrow(): void {
    this.unsaved = null;
    this.savedCounts = 0;
  }

  private set(text: string, count: number): void {
    this.counts.set(text, count);
    if (count > this.leaderCount || (count === this.leaderCount && compareValues(text, this.leader) < 0)) {
      this.leader = text === this.leader ? this.leader : detach(text);
      this.leaderCount = count;
    }
  }
}

function readText(value: Value, { subject }: Source): string {
  return groupText(value, subject);
}

export const distinct: Operation<string> = {
  empty: [null],
  growing: () => new DistinctValues(),
  read: readText,
  add(states, at, text) {
    const values = (states[at] ??= new DistinctValues()) as DistinctValues;
    if (!values.has(text)) {
      values.insert(detach(text));
    }
  },
  merge(into, at, from, fromAt) {
    for (const text of (from[fromAt] as DistinctValues | null)?.texts ?? []) {
      const values = (into[at] ??= new DistinctValues()) as DistinctValues;
      if (!values.has(text)) {
        values.insert(text);
      }
    }
  },
  result: (states, at) => (states[at] as DistinctValues | null)?.size ?? 0,
};

export const mode: Operation<string> = {
  empty: [null],
  growing: () => new Frequencies(),
  read: readText,
  add: (states, at, text) => ((states[at] ??= new Frequencies()) as Frequencies).increase(text, 1),
  merge(into, at, from, fromAt) {
    for (const [text, count] of (from[fromAt] as Frequencies | null)?.counts ?? []) {
      ((into[at] ??= new Frequencies()) as Frequencies).increase(text, count);
    }
  },
  result: (states, at) => groupValue((states[at] as Frequencies | null)?.leader ?? ''),
};
