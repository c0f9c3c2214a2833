import { type TimedBatch, batchesOf, itemAt } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { type TimedItem, timedItem } from '../../batch/item';
import type { Revisable } from '../../operators/operator';
import { suppliesOf } from '../../plan/ways';
import type { Notes, Sent, Site } from '../../results/notes';
import { type Revising, type Revision, revisionAlong } from '../../results/revision';
import type { Aggregator } from '../../sessions/aggregator';
import { isFields, setField } from '../../values/fields';
import { stringifyJson } from '../../values/json';
import { asShownNumber, isNumeric } from '../../values/numbers';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';
import type { Stream } from '../stream';

import { upstreamAt } from './pins';

/** Where a result ends its way: at an aggregator, or with `index` past the last function, among the stream's results. */
export interface Sink {
  readonly stream: Stream;
  readonly index: number;
}

type Send = (batch: TimedBatch) => void;

/** Those that lie ahead of a function. */
export function sinksFrom(stream: Stream, from: number): Sink[] {
  const index = stream.steps.findIndex(({ aggregator }, at) => at >= from && aggregator);
  if (index >= 0) {
    return [{ stream, index }];
  }
  const further = new Map(stream.branches.flatMap((branch) => sinksFrom(branch, 0)).map((sink) => [sink.stream, sink]));
  return [{ stream, index: stream.steps.length }, ...further.values()];
}

function siteAt({ stream, index }: Sink): Site {
  return (stream.steps[index] ?? stream).site;
}

/** The aggregator there, if it takes a revision in the place of the one before, and not as one more event. */
function replacerAt({ stream, index }: Sink): Aggregator | undefined {
  const aggregator = stream.steps[index]?.aggregator;
  return aggregator?.wholes && aggregator;
}

function lastSent(sink: Sink, notes: Notes, { meta }: Revising): Sent | undefined {
  const sent = notes.sent(siteAt(sink));
  const { renamedValues } = upstreamAt(sink.stream, sink.index);
  return sent && Object.assign(sent, { data: renamedValues.apply(sent.data, meta) });
}

function mapFields(data: Fields, change: (value: Value, name: string) => Value | undefined): Fields {
  const changed: Fields = {};
  for (const name of Object.keys(data)) {
    const next = change(data[name] as Value, name);
    if (next !== undefined) {
      setField(changed, name, next);
    }
  }
  return changed;
}

function withoutNumbers(value: Value): Value {
  return isFields(value) ? mapFields(value, withoutNumbers) : isNumeric(asShownNumber(value)) ? null : value;
}

/** A result's `meta` as this sink gets it, which has its own count of revisions. */
function metaAt(groupBy: readonly string[], meta: Fields, earlier: Sent | undefined): Fields {
  const own = mapFields(meta, (value, name) => (name === 'previous' || name === 'previousCount' ? undefined : value));
  own.revision = (earlier?.revision ?? 0) + 1;
  if (earlier) {
    own.previous = mapFields(earlier.data, (value, name) => (groupBy.includes(name) ? undefined : value));
    own.previousCount = earlier.count ?? 0;
  }
  return own;
}

/** With `keepsValues` it shows the values that it takes back, since an aggregate must find the group that holds them. */
export function withdrawalOf(
  earlier: Sent,
  { meta, groupBy, emptyPart }: Pick<Revising, 'meta' | 'groupBy' | 'emptyPart'>,
  keepsValues = false
): { item: TimedItem; data: Fields } {
  const data = mapFields(earlier.data, (value, name) => (groupBy.includes(name) ? value : withoutNumbers(value)));
  const withdrawn = { ...metaAt(groupBy, meta, earlier), count: 0, withdrawn: true };
  const item = timedItem(
    { ...(keepsValues ? earlier.data : data), meta: withdrawn },
    earlier.time,
    undefined,
    emptyPart()
  );
  item.replaces = { key: meta.key as string, time: earlier.time, isWithdrawn: true };
  return { item, data };
}

function sendAll(items: readonly TimedItem[], send: Send): void {
  for (const batch of batchesOf(items)) {
    send(batch as TimedBatch);
  }
}

/** Notes what a sink gets, and tells it what each revision replaces. The rows are all first revisions, or none is. */
export function sendToSink(sink: Sink, batch: TimedBatch, send: Send): void {
  const { notes, revising } = batch.trails.revision(batch.rows[0] as number) ?? {};
  if (!notes || batch.scope) {
    return send(batch);
  }
  if (!revising) {
    noteFirstRevisions(sink, batch);
    return send(batch);
  }
  const faults = new Faults();
  replacerAt(sink)?.check(batch, faults);
  const items = Array.from(batch.rows, (row) =>
    revisionsAt(sink, itemAt(batch, row) as TimedItem, faults.reasonFor(row) !== undefined)
  );
  sendAll(items.flat(), send);
}

function noteFirstRevisions(sink: Sink, { events, rows, times, trails }: TimedBatch): void {
  const site = siteAt(sink);
  const { changed, isRetimed } = upstreamAt(sink.stream, sink.index).revisable as Revisable;
  const fields = JSON.stringify(changed);
  const columns = changed.map((field) => events.column(field));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    const values = columns.length > 0 ? columns.map((column) => column.value(row)) : changed;
    trails.revision(row)?.notes?.setFirstSent(site, isRetimed ? times.get(row) : null, fields, values);
  }
}

function revisionsAt(sink: Sink, item: TimedItem, isRefused: boolean): TimedItem[] {
  const { notes, revising } = item.revision as Required<Revision> as { notes: Notes; revising: Revising };
  const { time } = item;
  const given = item.data.meta;
  const data = mapFields(item.data, (value, name) => (name === 'meta' ? undefined : value));
  const [site, replacer, earlier] = [siteAt(sink), replacerAt(sink), lastSent(sink, notes, revising)];
  const stands = earlier !== undefined && earlier.count !== null;
  revising.reached.add(site.sent + notes.via);
  const isKnown = stands && revising.isSame && time === earlier.time;
  if (isKnown && !replacer && stringifyJson(data) === stringifyJson(earlier.data)) {
    return [];
  }

  // Whatever was typed in a mended result, it is the same result.
  const key = revising.meta.key as string;
  const meta = metaAt(revising.groupBy, isFields(given) ? given : {}, earlier);
  meta.key = key;
  if (revising.isResent && earlier) {
    meta.id = `${String(meta.id ?? key)}-r${earlier.revision}`;
  }
  notes.setSent(site, { revision: meta.revision as number, time, data, count: Number(meta.count ?? 1) || 0 });
  const next = Object.assign(item, { data: Object.assign({}, data, { meta }) });
  if (!earlier || (replacer && !stands)) {
    return [next];
  }
  // Another group may lie in another partition.
  const groupOf = (fields: Fields): string | undefined => unlessRejected(() => replacer?.keyOf(fields));
  if (replacer && (isRefused || groupOf(data) !== groupOf(earlier.data))) {
    return [{ ...withdrawalOf(earlier, revising, true).item, via: notes.via }, next];
  }
  next.replaces = { key, time: earlier.time, isWithdrawn: false, isBack: !stands };
  return [next];
}

/** Takes back what a sink got of those results whose next revision has not come to it by the same way. */
export function withdrawUnreached(sink: Sink, revisions: readonly Revision[], send: Send): void {
  const site = siteAt(sink);
  const unreached = revisions.flatMap((revision) =>
    (revision.notes?.waysTo(site) ?? [])
      .filter((via) => revision.revising?.reached.has(site.sent + via) === false)
      .map((via) => revisionAlong(revision, via) as { notes: Notes; revising: Revising })
  );
  const items = unreached.flatMap(({ notes, revising }) => {
    const earlier = lastSent(sink, notes, revising);
    if (!earlier || earlier.count === null) {
      return [];
    }
    const { item, data } = withdrawalOf(earlier, revising, replacerAt(sink) !== undefined);
    notes.setSent(site, { revision: earlier.revision + 1, time: earlier.time, data, count: null });
    return { ...item, part: suppliesOf(sink.stream, sink.index).length > 1 ? undefined : item.part, via: notes.via };
  });
  sendAll(items, send);
}
