import type { RE2JS } from 're2js';

/** RE2's instructions, as RE2JS numbers them. Those from `rune` on each take one character. */
const enum Op {
  alt = 1,
  altMatch,
  capture,
  emptyWidth,
  fail,
  match,
  nop,
  rune,
  oneRune,
  anyRune,
  anyRuneButNewline,
}

interface Instruction {
  op: Op;
  out: number;
  arg: number;
  matchRune(rune: number): boolean;
}

/** What `^`, `$`, `\b` and `\B` can tell of a character. */
export const enum Side {
  edge,
  newline,
  word,
  other,
}

export const END_OF_TEXT = -1;

/** An origin is the index of the thread that another came from, times 4, and the ends of the group passed since. */
export const enum Passed {
  opening = 1,
  closing = 2,
}

/** Threads wait at instructions, the preferred ones first. */
export interface Threads {
  readonly waiting: readonly number[];
  readonly before: Side;
  /** A match may still begin. */
  readonly isSearching: boolean;
}

export interface Transition {
  readonly next: Threads;
  /** Of each of the next threads. */
  readonly origins: readonly number[];
  /** The origin of the match that ends before this character, if one does. */
  readonly match: number | undefined;
}

function sideOf(rune: number): Side {
  if (rune === END_OF_TEXT || rune === 0x0a) {
    return rune === END_OF_TEXT ? Side.edge : Side.newline;
  }
  return /\w/.test(String.fromCodePoint(rune)) ? Side.word : Side.other;
}

const BEGINS_TEXT = 4;

/** RE2's bits for the line's start and end, the text's start and end, and a word's boundary or none. */
function assertionsBetween(before: Side, after: Side): number {
  const starts = before === Side.edge ? 1 | BEGINS_TEXT : Number(before === Side.newline);
  const ends = after === Side.edge ? 2 | 8 : 2 * Number(after === Side.newline);
  return starts | ends | ((before === Side.word) === (after === Side.word) ? 32 : 16);
}

/** What RE2JS has compiled a pattern to, run one character at a time. It follows the first group, or else the whole match. */
export class Program {
  private readonly instructions: readonly Instruction[];
  private readonly start: number;
  private readonly isAnchored: boolean;
  private readonly hasGroup: boolean;

  constructor(compiled: RE2JS) {
    const { prog, cond } = compiled.re2();
    this.instructions = prog.inst;
    this.start = prog.start;
    this.isAnchored = (cond & BEGINS_TEXT) !== 0;
    this.hasGroup = compiled.groupCount() > 0;
  }

  /** The same for characters that it cannot tell apart. */
  signatureOf(rune: number): string {
    return `${sideOf(rune)}${this.instructions.map((instruction) => Number(takes(instruction, rune))).join('')}`;
  }

  step({ waiting, before, isSearching }: Threads, rune: number): Transition {
    const after = sideOf(rune);
    const holding = assertionsBetween(before, after);
    const pending = waiting.map((at, index): [number, number] => [at, 4 * index]);
    if (isSearching) {
      pending.push([this.start, -4 | (this.hasGroup ? 0 : Passed.opening)]);
    }
    pending.reverse();
    const visited = new Set<number>();
    const next: number[] = [];
    const origins: number[] = [];
    let match: number | undefined;
    for (let thread = pending.pop(); thread && match === undefined; thread = pending.pop()) {
      const [at, origin] = thread;
      if (visited.has(at)) {
        continue;
      }
      visited.add(at);
      const instruction = this.instructions[at] as Instruction;
      const { op, out, arg } = instruction;
      if (op === Op.match) {
        match = origin | (this.hasGroup ? 0 : Passed.closing);
      } else if (op === Op.alt || op === Op.altMatch) {
        pending.push([arg, origin], [out, origin]);
      } else if (op === Op.capture) {
        pending.push([out, origin | (arg === 2 ? Passed.opening : 0) | (arg === 3 ? Passed.closing : 0)]);
      } else if (op === Op.nop || (op === Op.emptyWidth && (arg & ~holding) === 0)) {
        pending.push([out, origin]);
      } else if (rune !== END_OF_TEXT && takes(instruction, rune)) {
        next.push(out);
        origins.push(origin);
      }
    }
    const goesOn = isSearching && match === undefined && !this.isAnchored && rune !== END_OF_TEXT;
    return { next: { waiting: next, before: after, isSearching: goesOn }, origins, match };
  }
}

function takes(instruction: Instruction, rune: number): boolean {
  const { op } = instruction;
  if (op === Op.rune || op === Op.oneRune) {
    return instruction.matchRune(rune);
  }
  return op === Op.anyRune || (op === Op.anyRuneButNewline && rune !== 0x0a);
}
