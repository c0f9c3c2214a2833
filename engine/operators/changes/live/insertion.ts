import { SECOND_MS } from '../../../model/duration';
import type { Group } from '../last-values';
import type { Judge } from '../judge';
import type { ReadingLevel } from '../deadband';
import { type Position, type ComparedReading, comparePositions, endOfMs, hasPassed } from '../compared-reading';

import { ReadingExcerpt, type Stretch } from './reading-excerpt';

const FIRST_WIDTH_MS = SECOND_MS;
const WIDENING = 8;

/** An excerpt with more was wider than one late reading needs. */
const NEIGHBOURS = 16;

/** What insertions have found. */
export interface Findings {
  /** Those that must now pass, or be withdrawn. */
  readonly reversed: ComparedReading[];
  /** Those that need only be filed. */
  readonly amended: ComparedReading[];
  readonly stretches: Array<readonly [Group, Stretch]>;
}

/**
 * Puts one group's late readings in their places. The filed reading that follows each tells what it is to be compared
 * with, so an insertion only reads forwards. It judges the filed ones again until one has the same value before it as it had.
 */
export class Insertion {
  isDone = false;
  /** It has dealt with all up to here. */
  after: Position;
  /** The last value that passes up to there; undefined while that is as it was filed. */
  private level: ReadingLevel | null | undefined;
  private placed = 0;
  private widthMs = FIRST_WIDTH_MS;
  private stretch: Stretch | undefined;

  constructor(
    private readonly group: Group,
    private readonly late: ComparedReading[],
    private readonly judge: Judge
  ) {
    this.after = late.sort(comparePositions)[0] as ComparedReading;
  }

  /** What it needs next. */
  excerpt(limitBytes: number): ReadingExcerpt {
    const { group, after } = this;
    return new ReadingExcerpt(group, after, endOfMs(Math.min(after.ms + this.widthMs, group.ms)), limitBytes);
  }

  take(excerpt: ReadingExcerpt, findings: Findings): void {
    const { group, late } = this;
    this.stretch = undefined;
    const readings = excerpt.readings();
    for (const filed of readings) {
      for (let next; (next = late[this.placed]) && comparePositions(next, filed) < 0; this.placed++) {
        this.place(next, this.level === undefined ? filed.before : this.level, findings);
      }
      if (this.level === undefined || this.level === filed.before) {
        this.level = this.stretch = undefined;
      } else {
        this.judgeAgain(filed, this.level, findings);
      }
    }

    const isAtEnd = comparePositions(excerpt.upTo, endOfMs(group.ms)) >= 0;
    const next = late[this.placed];
    if (isAtEnd && next) {
      throw new Error("The archive lacks a group's newest reading");
    }
    if (isAtEnd && this.level !== undefined) {
      this.judge.groups.setLevel(group, this.level);
    }
    this.isDone = isAtEnd || (!next && this.level === undefined);
    this.moveOn(excerpt, readings.length, this.level === undefined ? next : undefined);
  }

  /** Nothing changes before `target`, if there is one. */
  private moveOn({ after, upTo }: ReadingExcerpt, found: number, target: Position | undefined): void {
    const wasShortened = comparePositions(upTo, endOfMs(after.ms + this.widthMs)) < 0;
    const widthMs = Math.max(1, upTo.ms - after.ms);
    this.after = target && comparePositions(target, upTo) > 0 ? target : upTo;
    if (this.after.ms - upTo.ms > WIDENING * widthMs) {
      this.widthMs = found > NEIGHBOURS ? FIRST_WIDTH_MS : widthMs;
    } else {
      this.widthMs = wasShortened ? widthMs : WIDENING * widthMs;
    }
  }

  private place(reading: ComparedReading, before: ReadingLevel | null, findings: Findings): void {
    const passes = this.compare(reading, before);
    this.judge.tally[passes ? 'passed' : 'filtered'] += 1;
    this.stretch = undefined;
    (passes ? findings.reversed : findings.amended).push(reading);
  }

  private judgeAgain(reading: ComparedReading, before: ReadingLevel | null, findings: Findings): void {
    const { tally } = this.judge;
    const [passes, passed] = [this.compare(reading, before), hasPassed(reading)];
    if (passes || passed) {
      tally.passed += Number(passes) - Number(passed);
      tally.filtered -= Number(passes) - Number(passed);
      this.stretch = undefined;
      (passes === passed ? findings.amended : findings.reversed).push(reading);
    } else if (this.stretch) {
      this.stretch.last = reading;
    } else {
      findings.stretches.push([this.group, (this.stretch = { first: reading, last: reading, before })]);
    }
  }

  private compare(reading: ComparedReading, before: ReadingLevel | null): boolean {
    const passes = this.judge.deadband.hasMoved(before, reading.level);
    reading.before = before;
    this.level = passes ? reading.level : before;
    return passes;
  }
}
