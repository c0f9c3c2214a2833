import { Temporal } from 'temporal-polyfill';

import { DAY_MS } from '../model/duration';

import { remembered } from './remembered';

const SAMPLED_YEARS = Array.from({ length: 70 }, (_, at) => 1970 + at);

/** No zone has changed its clocks twice in one day. */
interface Day {
  offsetMs: number;
  /** Infinity if the clocks do not change. */
  changeMs: number;
  nextOffsetMs: number;
}

const clocks = new Map<string, ZoneClock>();

/** What the clocks of a zone show, as milliseconds since they showed 1970. The calendar is asked once for each day. */
export class ZoneClock {
  private readonly dayAt = remembered((day): Day => {
    const first = this.zoned(day * DAY_MS);
    const offsetMs = first.offsetNanoseconds / 1e6;
    const nextOffsetMs = this.zoned((day + 1) * DAY_MS).offsetNanoseconds / 1e6;
    const change = offsetMs === nextOffsetMs ? undefined : first.getTimeZoneTransition('next');
    return { offsetMs, changeMs: change?.epochMilliseconds ?? Infinity, nextOffsetMs };
  });
  private offsetsMs: number[] | undefined;

  private constructor(private readonly zone: string) {}

  static of(zone: string): ZoneClock {
    const name = zone.toLowerCase();
    return clocks.get(name) ?? (clocks.set(name, new ZoneClock(zone)).get(name) as ZoneClock);
  }

  /** How far the clocks are ahead of UTC. */
  offsetAt(ms: number): number {
    const day = this.dayAt(Math.floor(ms / DAY_MS));
    return ms < day.changeMs ? day.offsetMs : day.nextOffsetMs;
  }

  /** When the clocks change between two times that are at most a day apart, and have different offsets. */
  changeBetween(fromMs: number, toMs: number): number {
    const { changeMs } = this.dayAt(Math.floor(fromMs / DAY_MS));
    return fromMs < changeMs && changeMs <= toMs ? changeMs : this.dayAt(Math.floor(toMs / DAY_MS)).changeMs;
  }

  /** When the clocks first show this, or jump past it. */
  reaches(clockMs: number): number {
    const [before, after] = [this.offsetAt(clockMs - DAY_MS), this.offsetAt(clockMs + DAY_MS)];
    if (before === after || this.offsetAt(clockMs - before) === before) {
      return clockMs - before;
    }
    return this.offsetAt(clockMs - after) === after
      ? clockMs - after
      : this.changeBetween(clockMs - after, clockMs - before);
  }

  /** Whether the clocks are a whole number of these lengths from UTC, in every winter and summer since 1970. */
  keepsStepWithUtc(lengthMs: number): boolean {
    this.offsetsMs ??= SAMPLED_YEARS.flatMap((year) =>
      [0, 6].map((month) => this.zoned(Date.UTC(year, month, 15)).offsetNanoseconds / 1e6)
    );
    return this.offsetsMs.every((offsetMs) => offsetMs % lengthMs === 0);
  }

  private zoned(ms: number): Temporal.ZonedDateTime {
    return Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(this.zone);
  }
}

/** How far a zone's clocks are ahead of UTC at an instant. */
export type UtcOffsets = (ms: number) => number;

export function utcOffsets(zone: string): UtcOffsets {
  const clock = ZoneClock.of(zone);
  return zone === 'UTC' ? () => 0 : (ms) => clock.offsetAt(ms);
}
