import { RE2JS } from 're2js';

import { DefinitionFault, Rejection } from '../../values/errors';
import type { Term } from '../term';

import { Automaton, Found, LONGEST_SCANNED } from './automaton';
import { Program } from './program';

/** Matching takes time in proportion to the pattern's size times the text's length, so both are bounded. */
const MAX_PATTERN_LENGTH = 1000;
const MAX_PATTERN_STEPS = 2000;
const MAX_MATCH_WORK = 2_000_000;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const bytes = new Uint8Array(LONGEST_SCANNED);

/** Returns how many bytes it takes, or too many for the automaton if they cannot stand for it. */
function encode(text: string): number {
  const { read, written } = encoder.encodeInto(text, bytes);
  return read === text.length && (written === read || text.isWellFormed()) ? written : LONGEST_SCANNED + 1;
}

/** A regular expression that never backtracks. */
export class Pattern {
  readonly automaton: Automaton;
  readonly longestText: number;
  private readonly compiled: RE2JS;

  constructor({ constant }: Term) {
    if (typeof constant !== 'string' || constant.length > MAX_PATTERN_LENGTH) {
      throw new DefinitionFault(`a pattern is text in quotes, of at most ${MAX_PATTERN_LENGTH} characters`);
    }
    try {
      this.compiled = RE2JS.compile(constant);
    } catch (error) {
      throw new DefinitionFault(`the pattern is not valid RE2: ${(error as Error).message}`);
    }
    const steps = this.compiled.programSize();
    if (steps > MAX_PATTERN_STEPS) {
      throw new DefinitionFault(`the pattern repeats too much: it has ${steps} steps, of at most ${MAX_PATTERN_STEPS}`);
    }
    this.longestText = Math.floor(MAX_MATCH_WORK / steps);
    this.automaton = new Automaton(new Program(this.compiled));
  }

  occursIn(text: string): boolean {
    const found = this.automaton.test(bytes, 0, encode(this.bounded(text)));
    return found === Found.unknown ? this.compiled.test(text) : found === Found.yes;
  }

  /** The first group of the first match, or the whole match if the pattern has no group. */
  extractFrom(text: string): string | null {
    const length = encode(this.bounded(text));
    const found = this.automaton.findGroup(bytes, 0, length);
    if (found === Found.yes) {
      const { groupStart, groupEnd } = this.automaton;
      return length === text.length
        ? text.slice(groupStart, groupEnd)
        : decoder.decode(bytes.subarray(groupStart, groupEnd));
    }
    if (found === Found.no) {
      return null;
    }
    const matcher = this.compiled.matcher(text);
    return matcher.find() ? matcher.group(Math.min(1, matcher.groupCount())) : null;
  }

  private bounded(text: string): string {
    if (text.length > this.longestText) {
      throw new Rejection(
        `a text of ${text.length} characters is too long for a pattern that takes ${this.longestText}`
      );
    }
    return text;
  }
}
