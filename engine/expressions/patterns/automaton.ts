import { withRoom } from '../../state/growth';

import { END_OF_TEXT, Passed, type Program, Side, type Transition, type Threads } from './program';

export const enum Found {
  no,
  yes,
  /** The text or the pattern is past this automaton's limits. */
  unknown,
}

export const LONGEST_SCANNED = 4096;

/** Characters that a pattern cannot tell apart form a class. No character is in class 0, so it has no transitions. */
const CLASSES = 64;
const END_CLASS = 1;
const MAX_WIDE_RUNES = 4096;

/** The steps and threads that it may remember, which bounds its memory and all the time that it spends learning. */
const MAX_LEARNT = 20_000;
const MAX_STATES = 512;

/** A transition is where the next state's transitions begin, plus these bits. It is 0 until it is learnt. */
const enum Bit {
  matched = 1,
  dead = 2,
  known = 4,
  all = 7,
}

/** The place in the text, and the transition taken, for each character of the last scan. */
const places = new Int32Array(LONGEST_SCANNED + 1);
const taken = new Int32Array(LONGEST_SCANNED + 1);

/**
 * A deterministic automaton over UTF-8, built as texts need it, so that a character costs one look-up. It is the
 * shortcut for RE2JS's own matchers, which take ten to thirty times as long, and like them never goes back.
 */
export class Automaton {
  /** Where the last `findGroup` found it. */
  groupStart = 0;
  groupEnd = 0;

  private transitions = new Int32Array(0);
  private readonly steps = new Map<number, Transition>();
  private readonly states: Threads[] = [];
  private readonly stateIndexes = new Map<string, number>();
  private readonly asciiClasses = new Uint8Array(128);
  private readonly wideClasses = new Map<number, number>();
  private readonly classesBySignature = new Map<string, number>();
  private learnt = 0;

  constructor(private readonly program: Program) {
    this.stateOf({ waiting: [], before: Side.edge, isSearching: true });
  }

  test(bytes: Uint8Array, start: number, end: number): Found {
    const last = this.scan(bytes, start, end, Bit.matched | Bit.dead);
    return last === undefined ? Found.unknown : Number(last >= 0);
  }

  /** Follows the thread that matched back through the steps, up to where it last entered the group. */
  findGroup(bytes: Uint8Array, start: number, end: number): Found {
    const last = this.scan(bytes, start, end, Bit.dead);
    if (last === undefined || last < 0) {
      return last === undefined ? Found.unknown : Found.no;
    }
    this.groupEnd = -1;
    for (let index = last, thread = 0; thread >= 0; index--) {
      const step = this.steps.get(taken[index] as number) as Transition;
      const origin = (index === last ? step.match : step.origins[thread]) as number;
      if ((origin & Passed.closing) !== 0 && this.groupEnd < 0) {
        this.groupEnd = places[index] as number;
      }
      if ((origin & Passed.opening) !== 0) {
        this.groupStart = places[index] as number;
        return Found.yes;
      }
      thread = origin >> 2;
    }
    return Found.no;
  }

  /** Returns how many characters lie before the end of the match: -1 if there is none, undefined if it cannot tell. */
  private scan(bytes: Uint8Array, start: number, end: number, stopAt: number): number | undefined {
    if (end - start > LONGEST_SCANNED) {
      return undefined;
    }
    const { asciiClasses } = this;
    const isTraced = stopAt === Bit.dead;
    let { transitions } = this;
    let last = -1;
    for (let at = start, state = 0, index = 0; ; index++) {
      const place = at;
      let rune = at < end ? (bytes[at++] as number) : END_OF_TEXT;
      let kind = END_CLASS;
      if (rune >= 0x80) {
        const length = Math.clz32(~rune << 24);
        for (rune &= 0x7f >> length; at < place + length; at++) {
          rune = (rune << 6) | ((bytes[at] as number) & 0x3f);
        }
        kind = this.wideClasses.get(rune) ?? 0;
      } else if (rune >= 0) {
        kind = asciiClasses[rune] as number;
      }
      let transition = transitions[state + kind] as number;
      if (transition === 0) {
        kind ||= this.learnClass(rune);
        transition = kind && ((transitions[state + kind] as number) || this.learnTransition(state, kind, rune));
        transitions = this.transitions;
        if (transition === 0) {
          return undefined;
        }
      }
      if (isTraced) {
        places[index] = place;
        taken[index] = state + kind;
      }
      if ((transition & (Bit.matched | Bit.dead)) !== 0) {
        last = (transition & Bit.matched) === 0 ? last : index;
        if ((transition & stopAt) !== 0) {
          return last;
        }
      }
      state = transition & ~Bit.all;
    }
  }

  /** Returns 0 if there is no room for it, as does the next. */
  private learnClass(rune: number): number {
    const { classesBySignature, wideClasses } = this;
    if (classesBySignature.size + END_CLASS + 1 === CLASSES || (rune >= 0x80 && wideClasses.size === MAX_WIDE_RUNES)) {
      return 0;
    }
    const signature = this.program.signatureOf(rune);
    const kind = classesBySignature.get(signature) ?? classesBySignature.size + END_CLASS + 1;
    classesBySignature.set(signature, kind);
    if (rune >= 0x80) {
      wideClasses.set(rune, kind);
    } else {
      this.asciiClasses[rune] = kind;
    }
    return kind;
  }

  private learnTransition(state: number, kind: number, rune: number): number {
    if (this.learnt > MAX_LEARNT || this.states.length === MAX_STATES) {
      return 0;
    }
    const step = this.program.step(this.states[state / CLASSES] as Threads, rune);
    const { waiting, isSearching } = step.next;
    const next = waiting.length === 0 && !isSearching ? Bit.dead : CLASSES * this.stateOf(step.next);
    this.learnt += 8 + waiting.length;
    this.steps.set(state + kind, step);
    return (this.transitions[state + kind] = next | Bit.known | (step.match === undefined ? 0 : Bit.matched));
  }

  private stateOf(threads: Threads): number {
    const name = `${threads.before} ${threads.isSearching} ${threads.waiting.join()}`;
    const index = this.stateIndexes.get(name) ?? this.states.push(threads) - 1;
    this.stateIndexes.set(name, index);
    this.transitions = withRoom(this.transitions, CLASSES * this.states.length);
    return index;
  }
}
