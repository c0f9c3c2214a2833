import { RE2JS } from 're2js';

import { DefinitionFault, Rejection } from '../values/errors';

import type { Term } from './term';

/** Matching takes time in proportion to the pattern's size times the text's length, so both are bounded. */
const MAX_PATTERN_LENGTH = 1000;
const MAX_PATTERN_STEPS = 2000;
const MAX_MATCH_WORK = 2_000_000;

/** A regular expression that never backtracks. */
export class Pattern {
  private readonly compiled: RE2JS;
  private readonly longestText: number;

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
  }

  occursIn(text: string): boolean {
    return this.compiled.test(this.bounded(text));
  }

  /** The first group of the first match, or the whole match if the pattern has no group. */
  extractFrom(text: string): string | null {
    const matcher = this.compiled.matcher(this.bounded(text));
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
