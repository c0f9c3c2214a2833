import type { Frame, Notice } from '../../model/query/frames';

/** The notices of an answer are all on its first frame. */
export function withNotices(frames: readonly Frame[], notices: readonly Notice[]): Frame[] {
  return frames.map((frame, index) => (index === 0 ? { ...frame, notices: [...frame.notices, ...notices] } : frame));
}

/** What the points of a series cover. */
export interface Spans {
  spanOf(pointMs: number): [startMs: number, endMs: number];
  /** The length of what a point is made of: a period, or the time between samples. */
  grainMs: number;
}

/** Names the first and the last point of these series if they hold less than a whole step. */
export function incompleteNotices(
  timesOfSeries: ReadonlyArray<readonly number[]>,
  { spanOf, grainMs }: Spans,
  { from, to, nowMs }: { from: number; to: number; nowMs: number }
): Notice[] {
  const ends = timesOfSeries.flatMap((times) => [...times.slice(0, 1), ...times.slice(-1)]);
  if (ends.length === 0) {
    return [];
  }
  const [startMs] = spanOf(Math.min(...ends));
  const [, endMs] = spanOf(Math.max(...ends));
  // What starts in the range counts whole, even if it ends after it.
  const isCut = endMs - grainMs >= to;
  const lastCause = endMs > nowMs ? 'its step is still open' : isCut && 'the time range ends within its step';
  return [
    startMs < from && 'The first point is incomplete: the time range starts within its step.',
    lastCause && `The last point is incomplete: ${lastCause}.`,
  ].flatMap((text) => (text ? { severity: 'info', text } : []));
}
