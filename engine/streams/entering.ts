import { type Batch, NO_TRAILS, type TimedBatch, type Trails } from '../batch/batch';
import { Column } from '../batch/column';
import type { Events } from '../batch/events';
import type { Via } from '../batch/via';
import { Overlay } from '../batch/overlay';
import { STREAM_FIELD } from '../model/field-references';
import { inputFields } from '../plan/input-fields';
import { narrowedOnEntry } from '../plan/scope';
import { legBetween } from '../plan/ways';
import { metaAlong, revisionAlong } from '../results/revision';
import { isFields } from '../values/fields';
import type { Value } from '../values/value';

import type { Stream } from './stream';

const readsStreamField = new WeakMap<Stream, boolean>();

/** Sets a field in those rows for which there is a value. */
function withField({ events, rows }: Batch, field: string, valueAt: (row: number) => Value | undefined): Events {
  const column = new Column(events.length);
  rows.forEach((row) => column.set(row, valueAt(row)));
  const skipped = new Set(rows.filter((row) => column.value(row) === undefined));
  return new Overlay(events, rows, [
    { field, column, skips: skipped.size > 0 ? (row) => skipped.has(row) : undefined },
  ]);
}

/** Has the events of a stream that takes them from outside say so, if a branch asks and they do not say otherwise. */
function named(source: Stream, branch: Stream, batch: Batch): Events {
  if (!readsStreamField.has(branch)) {
    readsStreamField.set(branch, inputFields(branch).includes(STREAM_FIELD));
  }
  if (source.sources.length > 0 || !readsStreamField.get(branch)) {
    return batch.events;
  }
  const own = batch.events.column(STREAM_FIELD);
  return withField(batch, STREAM_FIELD, (row) => (own.value(row) === undefined ? source.name : undefined));
}

function withKeysAlong(batch: Batch, via: Via): Events {
  return withField(batch, 'meta', (row) => {
    const { meta } = batch.events.data(row);
    return isFields(meta) ? metaAlong(meta, via) : undefined;
  });
}

function trailsAlong(trails: Trails, via: Via): Trails {
  const revision: Trails['revision'] = (row) => {
    const own = trails.revision(row);
    return own && revisionAlong(own, via);
  };
  return { ...trails, via, revision };
}

/** A stream's results, as the input of a branch. Undefined if they have no business there. */
export function entering(source: Stream, branch: Stream, results: TimedBatch): Batch | undefined {
  const leg = legBetween(source, branch);
  const scope = results.scope && narrowedOnEntry(results.scope, branch, leg);
  if (scope?.length === 0) {
    return undefined;
  }
  const via = results.trails.via + leg;
  let events = source.output.hasMeta ? results.events : named(source, branch, results);
  let { trails } = results;
  if (leg !== '') {
    events = source.output.hasMeta ? withKeysAlong(results, via) : events;
    trails = trailsAlong(trails, via);
  }
  if (branch.sources.length > 1) {
    // Results of several streams are no parts of one whole, whatever their groups and periods.
    trails = { ...trails, part: NO_TRAILS.part };
  }
  return { events, rows: results.rows, times: branch.readTime ? undefined : results.times, trails, scope };
}
