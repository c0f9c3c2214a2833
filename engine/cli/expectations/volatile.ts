import type { StreamDefinition } from '../../model/definition/stream';
import { isFields } from '../../values/fields';
import type { Fields } from '../../values/value';

/** These say how a result was released, which differs between a run and an engine. */
const OF_RELEASE = ['id', 'key', 'revision', 'previous', 'previousCount', 'reason', 'late', 'parts'].map(
  (name) => `meta.${name}`
);
const TIMES = ['meta.start', 'meta.end', 'meta.firstEventAt', 'meta.lastEventAt'];

function isOnEventTime(streams: readonly StreamDefinition[], name: string): boolean {
  const stream = streams.find((each) => each.name === name);
  return stream?.time.field !== undefined || (stream?.from?.every((source) => isOnEventTime(streams, source)) ?? false);
}

export function isTime(name: string): boolean {
  return TIMES.includes(name);
}

/** The fields of a run's rows that may differ from one time to the next, and so are never compared. */
export function volatileFields(
  streams: readonly StreamDefinition[],
  rows: readonly Fields[],
  areNodes: boolean
): string[] {
  if (areNodes) {
    return ['updatedAt'];
  }
  const named = new Set(rows.map(({ meta }) => (isFields(meta) ? meta.stream : undefined)));
  const aggregating = streams.filter(({ name }) => named.has(name));
  // With no aggregator, a `meta` is the event's own.
  if (aggregating.length === 0) {
    return [];
  }
  return aggregating.every(({ name }) => isOnEventTime(streams, name)) ? OF_RELEASE : [...OF_RELEASE, ...TIMES];
}
