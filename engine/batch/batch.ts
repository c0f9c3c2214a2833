import { type Events, MAX_ROWS, ObjectEvents } from './events';
import type { Item, Sites } from './item';
import type { Via } from './via';
import { Times } from './times';

/** What rows carry besides their fields. Few are ever asked, so it is worked out only then. */
export type Trails = {
  readonly [Key in 'index' | 'nth' | 'origin' | 'claims' | 'part' | 'replaces' | 'revision']: (
    row: number
  ) => Item[Key];
} & {
  /** The same for all rows. */
  readonly via: Via;
};

const none = (): undefined => undefined;

export const NO_TRAILS: Trails = {
  index: none,
  nth: none,
  origin: none,
  claims: none,
  part: none,
  replaces: none,
  revision: none,
  via: '',
};

const EVERY_ROW = Int32Array.from({ length: MAX_ROWS }, (_, row) => row);

/** The selection of the first so many rows. It is shared, so never changed. */
export function firstRows(count: number): Int32Array {
  return EVERY_ROW.subarray(0, count);
}

/**
 * A selection of events on their way through a stream. Its arrays may be an operator's own, and be written again once
 * the call that hands it on has returned: whoever keeps a row copies it, or makes an Item of it.
 */
export interface Batch {
  readonly events: Events;
  /** The rows that are in it, ascending. Columns and times hold nothing certain for the others. */
  readonly rows: Int32Array;
  /** Undefined until the stream has read them. */
  readonly times: Times | undefined;
  readonly trails: Trails;
  /** The same for all its rows; see Item. */
  readonly scope: Sites | undefined;
}

export interface TimedBatch extends Batch {
  readonly times: Times;
}

/** One shape for all batches, which a spread does not promise. */
export function withRows<Same extends Batch>({ events, times, trails, scope }: Same, rows: Int32Array): Same {
  return { events, rows, times, trails, scope } as Same;
}

export function batchOf(events: Events, times?: Times, trails = NO_TRAILS, scope?: Sites): Batch {
  return { events, rows: firstRows(events.length), times, trails, scope };
}

export function itemAt({ events, times, trails, scope }: Batch, row: number): Item {
  return {
    data: events.data(row),
    time: times?.get(row),
    lateFrom: times?.lateFrom[row],
    index: trails.index(row),
    nth: trails.nth(row),
    part: trails.part(row),
    replaces: trails.replaces(row),
    revision: trails.revision(row),
    origin: trails.origin(row),
    claims: trails.claims(row),
    via: trails.via,
    scope,
  };
}

/** The items in order, in as few batches as their scopes, ways and times allow. */
export function* batchesOf(items: readonly Item[]): Generator<Batch> {
  for (let from = 0, to = 1; from < items.length; from = to++) {
    const { scope, time, via = '' } = items[from] as Item;
    const isAlike = (other: Item): boolean =>
      other.scope === scope && (other.via ?? '') === via && typeof other.time === typeof time;
    while (to < items.length && to - from < MAX_ROWS && isAlike(items[to] as Item)) {
      to++;
    }
    yield batchOfAlike(items.slice(from, to));
  }
}

function batchOfAlike(items: readonly Item[]): Batch {
  const at = (row: number): Item => items[row] as Item;
  const times = at(0).time === undefined ? undefined : new Times(items.length);
  for (let row = 0; times && row < items.length; row++) {
    times.set(row, at(row).time as bigint);
    times.lateFrom[row] = at(row).lateFrom;
  }
  const trails: Trails = {
    index: (row) => at(row).index,
    nth: (row) => at(row).nth,
    origin: (row) => at(row).origin,
    claims: (row) => at(row).claims,
    part: (row) => at(row).part,
    replaces: (row) => at(row).replaces,
    revision: (row) => at(row).revision,
    via: at(0).via ?? '',
  };
  return batchOf(new ObjectEvents(items.map(({ data }) => data)), times, trails, at(0).scope);
}
