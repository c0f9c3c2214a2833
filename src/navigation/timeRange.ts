import { dateMath, dateTime, type DateTime, type TimeRange } from '@grafana/data';

/** As a URL holds it: each end is epoch milliseconds, ISO 8601, or relative such as `now-6h`. */
export interface RawRange {
  from: string;
  to: string;
  zone: string;
}

export interface Bounds {
  from: number;
  to: number;
}

function rawEnd(text: string): string | DateTime {
  return text.startsWith('now') ? text : dateTime(/^\d+$/.test(text) ? Number(text) : Date.parse(text));
}

/** The range as of now. An end that cannot be read is an invalid DateTime. */
export function timeRangeOf({ from, to, zone }: RawRange): TimeRange {
  const raw = { from: rawEnd(from), to: rawEnd(to) };
  const resolve = (end: string | DateTime, roundUp: boolean): DateTime =>
    dateMath.toDateTime(end, { roundUp, timezone: zone }) ?? dateTime(NaN);
  return { from: resolve(raw.from, false), to: resolve(raw.to, true), raw };
}

export function boundsOf(range: RawRange): Bounds {
  const { from, to } = timeRangeOf(range);
  return { from: from.valueOf(), to: to.valueOf() };
}

/** The bounds as of now, as the engine takes them. */
export function instantsOf(range: RawRange | undefined): { from?: string; to?: string } {
  const bounds = range && boundsOf(range);
  return bounds ? { from: new Date(bounds.from).toISOString(), to: new Date(bounds.to).toISOString() } : {};
}

/** Undefined, which means all time, if the URL names no readable range. */
export function rangeFromUrl(url: { from?: string; to?: string }, zone: string): RawRange | undefined {
  const range = { from: url.from ?? '', to: url.to ?? 'now', zone };
  return Object.values(boundsOf(range)).some(Number.isNaN) ? undefined : range;
}

export function rangeToUrl({ raw }: TimeRange): { from: string; to: string } {
  return { from: String(raw.from.valueOf()), to: String(raw.to.valueOf()) };
}
