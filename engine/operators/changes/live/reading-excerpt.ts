import { firstAbove } from '../../../values/search';
import type { Group } from '../last-values';
import type { ReadingLevel } from '../deadband';
import { type Position, type ComparedReading, bytesOfReading, comparePositions } from '../compared-reading';

/** Dropped readings that follow each other, and now have another value before them. It spares filing each again. */
export interface Stretch {
  readonly first: Position;
  last: Position;
  readonly before: ReadingLevel | null;
}

/** The filed readings between two positions, of one group or of all. It is given what the archive has of them, oldest first. */
export class ReadingExcerpt<Of extends Group | undefined = Group> {
  bytes = 0;
  /** By number, each with how many stretches had come before it. */
  private readonly found = new Map<number, readonly [ComparedReading, stretches: number]>();
  private readonly stretches: Stretch[] = [];

  /** `upTo` is included. It moves back if the readings would take much more than `limitBytes`. */
  constructor(
    readonly group: Of,
    readonly after: Position,
    public upTo: Position,
    private readonly limitBytes: number,
    private readonly onlyNumber?: number
  ) {}

  wants(position: Position): boolean {
    return this.overlaps(position, position) && position.number === (this.onlyNumber ?? position.number);
  }

  add(reading: ComparedReading): void {
    this.bytes += this.found.has(reading.number) ? 0 : bytesOfReading(reading);
    this.found.set(reading.number, [reading, this.stretches.length]);
    if (this.bytes > 2 * this.limitBytes) {
      this.shorten();
    }
  }

  addStretch(stretch: Stretch): void {
    if (this.overlaps(stretch.first, stretch.last)) {
      this.stretches.push(stretch);
    }
  }

  /** In order, as they now stand. */
  readings(): ComparedReading[] {
    const found = this.inOrder();
    const times = found.map(([{ ms }]) => ms);
    this.stretches.forEach(({ first, last, before }, index) => {
      for (const [reading, earlier] of found.slice(firstAbove(times, first.ms - 1), firstAbove(times, last.ms))) {
        if (earlier <= index && comparePositions(first, reading) <= 0 && comparePositions(reading, last) <= 0) {
          reading.before = before;
        }
      }
    });
    return found.map(([reading]) => reading);
  }

  private overlaps(first: Position, last: Position): boolean {
    return comparePositions(last, this.after) > 0 && comparePositions(first, this.upTo) <= 0;
  }

  private inOrder(): Array<readonly [ComparedReading, number]> {
    return [...this.found.values()].sort(([one], [other]) => comparePositions(one, other));
  }

  private shorten(): void {
    this.bytes = 0;
    for (const [reading] of this.inOrder()) {
      if (this.bytes < this.limitBytes) {
        this.bytes += bytesOfReading(reading);
        this.upTo = reading;
      } else {
        this.found.delete(reading.number);
      }
    }
  }
}
