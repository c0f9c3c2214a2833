import { DAY_MS } from '../model/duration';
import { LOCAL_PARTS, modulo } from '../time/local-parts';
import { remembered } from '../time/remembered';

/**
 * Numbered bounds on a clock that never changes. An anchor is a number that moves them all: 0 leaves them as they are,
 * and two times that give the same bounds give the same anchor.
 */
export interface Grid {
  readonly longestMs: number;
  /** Of the last bound that is not after this time. */
  indexAt(clockMs: number, anchor: number): number;
  boundOf(index: number, anchor: number): number;
  /** The anchor that puts a bound on this time. */
  anchorOf(clockMs: number): number;
}

const LONGEST_MONTH_MS = 31 * DAY_MS;

export function evenGrid(lengthMs: number, originMs = 0): Grid {
  return {
    longestMs: lengthMs,
    indexAt: (clockMs, anchor) => Math.floor((clockMs - originMs - anchor) / lengthMs),
    boundOf: (index, anchor) => originMs + anchor + index * lengthMs,
    anchorOf: (clockMs) => modulo(clockMs - originMs, lengthMs),
  };
}

/** Months count from January 1970. */
function monthAt(clockMs: number): number {
  return (LOCAL_PARTS.year(clockMs) - 1970) * 12 + LOCAL_PARTS.month(clockMs) - 1;
}

const startOfMonth = remembered((month) => Date.UTC(1970, month));

/** An anchor is the time into a period, as if all months had 31 days. A shorter month takes its last day. */
export function monthGrid(months: number): Grid {
  const boundOf = (index: number, anchor: number): number => {
    const month = index * months + Math.floor(anchor / LONGEST_MONTH_MS);
    const timeOfDayMs = anchor % DAY_MS;
    const dayMs = startOfMonth(month) + (anchor % LONGEST_MONTH_MS) - timeOfDayMs;
    return Math.min(dayMs, startOfMonth(month + 1) - DAY_MS) + timeOfDayMs;
  };
  return {
    longestMs: months * LONGEST_MONTH_MS,
    boundOf,
    indexAt(clockMs, anchor) {
      const index = Math.floor(monthAt(clockMs) / months);
      return boundOf(index, anchor) <= clockMs ? index : index - 1;
    },
    anchorOf(clockMs) {
      const month = monthAt(clockMs);
      return modulo(month, months) * LONGEST_MONTH_MS + clockMs - startOfMonth(month);
    },
  };
}

export function shifted(grid: Grid, offsetMs: number): Grid {
  return {
    ...grid,
    indexAt: (clockMs, anchor) => grid.indexAt(clockMs - offsetMs, anchor),
    boundOf: (index, anchor) => grid.boundOf(index, anchor) + offsetMs,
  };
}
