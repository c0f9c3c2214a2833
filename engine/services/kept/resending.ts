import type { Via } from '../../batch/via';
import type { Nth } from '../../batch/nth';
import { Unreadable } from '../../batch/unreadable';
import { Utf8 } from '../../batch/utf8';
import type { BlockEvents } from '../../decode/block-events';
import { JSON_FORM, type RecordForm, type RecordReader } from '../../decode/records';
import type { Rejected } from '../../exchange/rejected';
import type { Hosted } from '../../partition/hosted';
import type { Incoming } from '../../partition/kept/arrival';
import { runReader } from '../../partition/kept/runs';
import type { Resend } from '../../partition/kept/segment';
import type { Transaction } from '../../partition/transaction';
import { streamSite } from '../../plan/scope';
import { type Way, streamsAlong } from '../../plan/ways';
import type { Store } from '../../store/store';
import type { SavedRejection } from '../../streams/rejected/saved-rejection';
import { viaIn } from '../../streams/rejected/saved-trail';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { canonicalJson } from '../../values/grouping';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import { markEach } from './marks';
import { narrowedTo, splitOf } from './resent-items';
import { Shelf } from './segments';
import { readerOf } from './settings';

/** A kept event, apart from its segment. */
export interface KeptRecord {
  form: RecordForm;
  bytes: Buffer;
  arrivedMs: number;
  /** The number of its first form, which is its own unless it was re-sent. */
  first: number;
  isMended: boolean;
}

/** Those that have expired are left out. */
export async function recordsWith(shelf: Shelf, numbers: readonly number[]): Promise<Map<number, KeptRecord>> {
  const [wanted, found] = [new Set(numbers), new Map<number, KeptRecord>()];
  const segments = shelf.visit({
    after: numbers.reduce((least, number) => Math.min(least, number), Number.MAX_SAFE_INTEGER) - 1,
    upTo: numbers.reduce((most, number) => Math.max(most, number), 1),
    mayHold: ({ last, count }) => numbers.some((number) => number <= last && number > last - count),
    load: async (segment) => ({
      segment,
      ...(await segment.records(undefined, (place) => wanted.has(segment.first + place))),
    }),
  });
  for await (const { segment, places, text, spans } of segments) {
    const { forms, arrivals, resends } = segment.directory.notes;
    const [formAt, arrivalAt, resendAt] = [runReader(forms), runReader(arrivals), runReader(resends)];
    places.forEach((place, row) => {
      const [number, { back = 0, isMended = false }] = [segment.first + place, resendAt(place) ?? {}];
      const bytes = Buffer.from(text.subarray(spans[2 * row], spans[2 * row + 1]));
      found.set(number, { form: formAt(place), bytes, arrivedMs: arrivalAt(place), first: number - back, isMended });
    });
  }
  return found;
}

export function readRecord(reader: RecordReader, { form, bytes }: Pick<KeptRecord, 'form' | 'bytes'>): BlockEvents {
  return reader.read(form, new Utf8(bytes), Int32Array.of(0, bytes.length));
}

/** The event as it was sent to `root`. Undefined for a result, and for what a window has held. */
function asSent(root: Stream, listedIn: Stream, { event, item, passed }: Rejected): Fields | string | undefined {
  const { origin } = item;
  if (origin) {
    return origin.start.stream === root.id && origin.start.after.length === 0 ? origin.data : undefined;
  }
  return listedIn === root && !root.steps.some(({ id, aggregator }) => aggregator && passed.includes(id))
    ? event
    : undefined;
}

/** A rejected event that has been taken off its list, and what was typed in its place. */
export interface Return {
  rejected: Rejected;
  kept: number | undefined;
  nth: Nth | undefined;
  mended: Fields | undefined;
}

/**
 * A re-sent event or item is kept once more, as one that counts only where the first was rejected. A CSV row that today's
 * `file` setting reads otherwise gets that reading as its `mended`. The indexes of the items must be consecutive,
 * and all must have come the same way.
 */
export async function keepAgain(store: Store, hosted: Hosted, listedIn: Stream, returns: Return[]): Promise<Incoming> {
  const root = streamsAlong(listedIn, returns[0]?.rejected.item.via)[0] as Stream;
  const keeps = root.definition.keepEvents !== undefined;
  const numbers = keeps ? returns.flatMap(({ kept }) => kept ?? []) : [];
  const [records, reader] = [await recordsWith(new Shelf(store, hosted, root), numbers), readerOf(root)];
  const [pieces, arrivedMs]: [BlockEvents[], Array<number | undefined>] = [[], []];
  const forms: Array<Pick<Resend, 'item'> & { first: number | undefined; isMended: boolean }> = [];
  // The items of one event come one after another, and it is read once for them all.
  let last: { record: KeptRecord; data: Fields } | undefined;
  const outerOf = (record: KeptRecord): Fields => {
    if (last?.record !== record) {
      const events = readRecord(reader, record);
      last = { record, data: events.unreadable.has(0) ? {} : events.data(0) };
    }
    return last.data;
  };

  const places = returns.map((each) => {
    const { rejected, kept, mended } = each;
    const split = keeps ? splitOf(listedIn, rejected, mended !== undefined) : undefined;
    const sent = split ? rejected.item.origin?.data : keeps ? asSent(root, listedIn, rejected) : undefined;
    const record = records.get(kept ?? 0);
    const inList =
      record && split?.list !== undefined
        ? narrowedTo(outerOf(record), split.list, { nth: each.nth, listed: sent as Fields, mended })
        : undefined;
    const own = split ? undefined : record;
    const json = (data: unknown): Pick<KeptRecord, 'form' | 'bytes'> => ({
      form: JSON_FORM,
      bytes: Buffer.from(stringifyJson(data)),
    });
    if (sent === undefined) {
      return undefined;
    }
    let events = readRecord(reader, (inList ?? mended) ? json(inList ?? mended) : (own ?? json(sent)));
    const read = events.unreadable.get(0) ?? events.data(0);
    if (read instanceof Unreadable) {
      if (typeof sent === 'string') {
        return undefined;
      }
      events = readRecord(reader, json(mended ?? sent));
    } else if (!mended && own?.form.kind === 'csv' && canonicalJson(read) !== canonicalJson(sent)) {
      each.mended = read;
    }
    const time = root.readTime ? undefined : (rejected.item.origin?.time ?? rejected.item.time);
    arrivedMs.push(time === undefined ? record?.arrivedMs : nanosToMs(time));
    const item = split && { ...split.start, isInList: inList !== undefined && !(read instanceof Unreadable) };
    forms.push({ first: record?.first, isMended: mended !== undefined || (record?.isMended ?? false), item });
    return pieces.push(events) - 1;
  });

  const firstIndex = returns[0]?.rejected.item.index ?? 0;
  const of = (index: number): { place: number | undefined; kept: number | undefined } => ({
    place: places[index - firstIndex],
    kept: returns[index - firstIndex]?.kept,
  });
  return { root, pieces, count: pieces.length, arrivedMs, resent: { of, forms } };
}

function markOnWay(
  transaction: Transaction,
  hosted: Hosted,
  { stream, via }: Way<Stream>,
  left: ReadonlyArray<Pick<SavedRejection, 'kept' | 'nth'>>,
  kind: 'resent' | 'dismissed' | 'replaced'
): void {
  const root = streamsAlong(stream, via)[0] as Stream;
  const { goneUpTo } = root.record.kept.facts;
  const marked = left.flatMap(({ kept = 0, nth }) => (kept > goneUpTo ? { kept, nth } : []));
  if (marked.length > 0 && root.sources.length === 0) {
    markEach(transaction, hosted, root, marked, { kind, at: streamSite(stream, via) });
  }
}

/** Those that have come the same way stay in order. */
export function byWay<Entry extends Pick<SavedRejection, 'trail'>>(rejections: readonly Entry[]): Map<Via, Entry[]> {
  const ways = new Map<Via, Entry[]>();
  for (const each of rejections) {
    const others = ways.get(viaIn(each.trail)) ?? [];
    ways.set(viaIn(each.trail), others);
    others.push(each);
  }
  return ways;
}

/** Notes with kept events that they have left a stream's list of rejected ones. */
export function markAsLeft(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  left: ReadonlyArray<Pick<SavedRejection, 'kept' | 'nth' | 'trail'>>,
  kind: 'dismissed' | 'replaced'
): void {
  byWay(left).forEach((own, via) => markOnWay(transaction, hosted, { stream, via }, own, kind));
}

/** Those that could not be read at all are back in the list, as they were. */
export function markAsResent(
  transaction: Transaction,
  hosted: Hosted,
  listedIn: Stream,
  returns: readonly Return[],
  { resent }: Incoming
): void {
  const left = returns.filter(({ rejected }) => resent?.of(rejected.item.index as number).place !== undefined);
  markOnWay(transaction, hosted, { stream: listedIn, via: returns[0]?.rejected.item.via ?? '' }, left, 'resent');
}
