export class Rejected extends Error {}

export function unlessRejected(work: () => void) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Rejected)) {
      throw error;
    }
  }
}

/** Stands for a value on which the manual is silent. */
export const UNKNOWN = Symbol('unknown');

const UNIT_MS = { s: 1000, m: 60_000, d: 86_400_000 };

export function lengthMs(duration: string | undefined) {
  return duration === undefined
    ? Infinity
    : duration === 'minute'
      ? 60_000
      : parseInt(duration, 10) * UNIT_MS[duration.at(-1)];
}

export function iso(timeMs: number) {
  return timeMs === Infinity ? null : new Date(timeMs).toISOString();
}

export function keyEndOf(startMs: number) {
  return `_${startMs.toString(36)}`;
}

/** The event's `v`; null if it is missing. */
export function amountOf({ v = null }) {
  if (typeof v === 'string') {
    throw new Rejected();
  }
  return v;
}

/** Every amount is a whole number of tenths. */
export function exactSum(amounts: number[]) {
  return amounts.reduce((tenths, amount) => tenths + Math.round(amount * 10), 0) / 10;
}

/** One operation over amounts, in their order. */
export function measure(op: string, amounts: number[]) {
  const [first = null] = amounts;
  const results = {
    sum: () => exactSum(amounts),
    first: () => first,
    last: () => amounts.at(-1),
    max: () => Math.max(...amounts),
    min: () => Math.min(...amounts),
  };
  return op === 'count' ? amounts.length : first === null ? null : results[op]();
}

/** Works each value out afresh from the events. It is null if one of them came while it was not defined. */
export function valuesOf(values, events) {
  const amounts = events
    .filter(({ data }) => amountOf(data) !== null)
    .sort((one, other) => one.order - other.order)
    .map(({ data }) => data.v);
  const kinds = new Set(events.flatMap(({ data }) => data.u ?? [])).size;
  const valueOf = ({ uid, op }) => {
    const isWhole = events.every(({ countsFor }) => countsFor.includes(uid));
    if (op !== 'sum' && op !== 'count' && events.some(({ isUnsure }) => isUnsure)) {
      return UNKNOWN;
    }
    return isWhole ? (op === 'distinct' ? kinds : measure(op, amounts)) : null;
  };
  return Object.fromEntries(values.map((value) => [value.name, valueOf(value)]));
}

/** The fields that name an event's group, id or leaf, whatever their order. */
export function keyOf(fields: string[], data) {
  return JSON.stringify(Object.fromEntries(fields.toSorted().map((field) => [field, data[field] ?? null])));
}

export function lacksAll(fields: string[], data) {
  return fields.every((field) => (data[field] ?? null) === null);
}
