import type { Unreadable } from '../batch/unreadable';
import type { Fields } from '../values/value';

/** Rows, lines or array items, cut from a file but not yet read. Two arrays cost less than an object for each. */
export interface Records {
  texts: string[];
  /** The line on which each begins, from 1. */
  lines: number[];
}

export type TakeRecord = (text: string, line: number) => void;

/** What one format knows. It serves one file, whose line ends are all `\n`. */
export interface Syntax {
  /**
   * Hands over the whole records that `text` begins with, and says how many characters they took.
   * The rest comes again, with more after it, unless this is the `last` of the file.
   */
  cut(text: string, last: boolean, take: TakeRecord): number;
  read(record: string, line: number): Fields | Unreadable;
  /** Follows the reading of some records. It throws if they leave the file's meaning in doubt. */
  check?(): void;
  warnings?(): string[];
  /** A file of this format that holds just these records. */
  assemble(records: readonly string[]): string;
  /** The line on which the text that is not yet cut begins. */
  readonly line: number;
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    count++;
  }
  return count;
}
