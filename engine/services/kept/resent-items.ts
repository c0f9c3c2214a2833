import type { Nth } from '../../batch/nth';
import type { Rejected } from '../../exchange/rejected';
import type { Resend } from '../../partition/kept/segment';
import { streamsAlong, withLegsInto } from '../../plan/ways';
import { changesField } from '../../streams/rejected/path';
import type { Step, Stream } from '../../streams/stream';
import { fieldReader, isFields, removeField, setField } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import { parsedField } from '../../values/json-field';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';

/** The `unnest` that gave a rejected item. */
export interface Split {
  start: NonNullable<Resend['item']>;
  /** The field of its list, if the item can be put back into that of the event as it was sent. */
  list: string | undefined;
}

/** Undefined unless it is an item of an event that came there as itself. */
export function splitOf(
  listedIn: Stream,
  { item: { origin, via = '' } }: Rejected,
  isMended: boolean
): Split | undefined {
  const steps = streamsAlong(listedIn, via).flatMap((stream) => stream.steps.map((step) => ({ stream, step })));
  const isStart = ({ stream, step }: { stream: Stream; step: Step }): boolean =>
    stream.id === origin?.start.stream && step.id === origin.start.after.at(-1);
  const place = steps.findIndex(isStart);
  const [split, before] = [steps[place], steps.slice(0, Math.max(0, place)).map(({ step }) => step)];
  const list = split?.step.traits.splits;
  if (!origin || !split || list === undefined || before.some(({ address, deduplicator }) => address && !deduplicator)) {
    return undefined;
  }
  const above = new Set(streamsAlong(split.stream, via).map(({ id }) => id));
  // A branch takes its time from the outer event, so one that is typed would be lost there.
  const canGoBack = !changesField(before, list) && (!isMended || split.stream.sources.length === 0);
  return {
    start: { ...origin.start, via: withLegsInto(via, (id) => above.has(id)), time: null },
    list: canGoBack ? list : undefined,
  };
}

/** What was typed, as fields of the item: they win over the outer ones. */
function mendedItem(item: Value, list: string, listed: Fields, mended: Fields): Fields {
  const fields = isFields(item) ? { ...item } : { [list]: item };
  for (const name of new Set([...Object.keys(listed), ...Object.keys(mended)])) {
    const [before, after] = [listed, mended].map(fieldReader(name));
    if (canonicalJson(before) !== canonicalJson(after)) {
      setField(fields, name, after ?? null);
    }
  }
  return fields;
}

/**
 * The event with no other item in its list. Kept so, a re-sent item meets all functions in a recomputation, and is
 * chosen by the same expressions as its siblings. With no `nth`, the event has been narrowed already.
 */
export function narrowedTo(
  event: Fields,
  list: string,
  { nth = '1/1', listed, mended }: { nth: Nth | undefined; listed: Fields; mended: Fields | undefined }
): Fields | undefined {
  const items = unlessRejected(() => parsedField(fieldReader(list)(event) ?? null, list));
  const [place = 0, length] = nth.split('/').map(Number);
  if (!Array.isArray(items) || items.length !== length) {
    return undefined;
  }
  const [item, narrowed] = [items[place - 1] as Value, { ...event }];
  removeField(narrowed, list);
  setField(narrowed, list, [mended ? mendedItem(item, list, listed, mended) : item]);
  return narrowed;
}
