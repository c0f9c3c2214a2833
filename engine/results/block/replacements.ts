import type { Replaced } from '../../batch/item';
import { nanosToMs } from '../../time/instant';
import { pack } from '../../values/packing';
import { textHash } from '../../values/text-hash';
import type { Part } from '../result';
import { keyAlong } from '../result-key';

import { type Section, compressed, listOf } from './layout';

/** In place of a group's hash, for a row that has no part. */
export const ANY_GROUP = -1;

const SERIAL = /^[1-9]\d{0,14}$/;

/** The rows of a block that replace an earlier revision. All lists but `stems` have an entry for each. */
export interface Replacements {
  rows: number[];
  /** Their keys, as `splitKey` gives them. `stem` is an index of `stems`. */
  stems: string[];
  stem: number[];
  serials: number[];
  /** The time of the revision that it replaces. */
  earlierMs: number[];
  /** The `textHash` of its part's key, which all revisions of a result share. */
  groups: number[];
  isWithdrawn: boolean[];
}

/** As they are stored in their block, and again in a ledger of their own. */
export interface SavedReplacements {
  content: Section;
  /** The earliest and the latest `earlierMs`. */
  fromMs: number;
  toMs: number;
}

/** Keys differ mostly in the number of their first session, so those of one stem can be kept in an array. */
export function splitKey(key: string): [stem: string, serial: number] {
  const timeAt = key.lastIndexOf('_');
  const serialAt = key.lastIndexOf('-', timeAt) + 1;
  const digits = key.slice(serialAt, timeAt);
  const wayMark = key.slice(keyAlong(key, '').length);
  return timeAt > 0 && SERIAL.test(digits) ? [key.slice(0, serialAt) + wayMark, Number(digits)] : [key, 0];
}

export function loadReplacements(section: Section): Replacements {
  const [rows, stems, stem, serials, earlierMs, groups, isWithdrawn] = listOf(section);
  return { rows, stems, stem, serials, earlierMs, groups, isWithdrawn } as Replacements;
}

export class ReplacementsWriter {
  private readonly list: Omit<Replacements, 'stems'> = {
    rows: [],
    stem: [],
    serials: [],
    earlierMs: [],
    groups: [],
    isWithdrawn: [],
  };
  private readonly stems = new Map<string, number>();

  add(row: number, { key, time, isWithdrawn }: Replaced, part: Part | undefined): void {
    const { list, stems } = this;
    const [stem, serial] = splitKey(key);
    if (!stems.has(stem)) {
      stems.set(stem, stems.size);
    }
    list.rows.push(row);
    list.stem.push(stems.get(stem) as number);
    list.serials.push(serial);
    list.earlierMs.push(nanosToMs(time));
    list.groups.push(part ? textHash(part.key) : ANY_GROUP);
    list.isWithdrawn.push(isWithdrawn);
  }

  finish(): SavedReplacements {
    const { rows, stem, serials, earlierMs, groups, isWithdrawn } = this.list;
    return {
      content: compressed(pack([rows, [...this.stems.keys()], stem, serials, earlierMs, groups, isWithdrawn])),
      fromMs: Math.min(...earlierMs),
      toMs: Math.max(...earlierMs),
    };
  }
}
