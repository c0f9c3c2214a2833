import { getHeapStatistics } from 'node:v8';

import { LRUCache } from 'lru-cache';

import { durationMs } from '../../model/duration';
import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import type { ResultRows } from '../../results/block/block';
import type { Stream } from '../../streams/stream';
import { detach } from '../../values/grouping';
import { Filters, textOf } from '../filters';
import { Selector } from '../frames/selection';
import { seriesFrames } from '../frames/series';
import { Labelling } from '../labelling';
import { resultsLink } from '../links';
import { secondsSince } from '../metrics/readings';
import { checkWorkingEntries } from '../refusals';
import { groupFieldsOf, resultShape } from '../shape';
import type { QueryContext, ResultsView } from '../view';

const NAME = 'Time since the last result';
const LAST_EVENT = 'meta.lastEventAt';
const KEY = 'meta.key';

/** When a group was last heard of, and the key and the number of the result that says so. */
interface Sighting {
  atMs: number;
  key: string;
  number: number;
}

/** Those in the results up to the number `after`. No revision up to `revisedUpTo` has taken any of them back. */
interface Sightings {
  after: number;
  revisedUpTo: number;
  bytes: number;
  byGroup: Map<string, Sighting>;
}

/**
 * The time range must not count here: a device that is silent for longer would vanish, and its alert resolve. So all
 * stored results are read once, and later queries go on from there.
 */
const remembered = new LRUCache<string, Sightings>({
  max: 100,
  maxSize: Math.floor(getHeapStatistics().heap_size_limit / 32),
  sizeCalculation: ({ bytes }) => Math.max(1, bytes),
});

function bytesOf(key: string): number {
  return 220 + key.length;
}

/** Each compiled stream gets a number, so that nothing remembered outlasts an edit or crosses to another stream. */
const streamNumbers = new WeakMap<Stream, number>();
let lastStreamNumber = 0;

function numberOf(stream: Stream): number {
  const number = streamNumbers.get(stream) ?? ++lastStreamNumber;
  streamNumbers.set(stream, number);
  return number;
}

export async function sinceLastResult(query: Query<'sinceLastResult'>, context: QueryContext): Promise<Frame[]> {
  const { engine, nowMs, pacer, memory } = context;
  const solution = engine.solution(query.solution);
  const shape = resultShape(solution.core, query.stream);
  const groupFields = groupFieldsOf(shape, query.groupBy);
  const labelling = new Labelling(groupFields);
  const filters = new Filters(query.filters, shape);
  const oldestMs = query.forgetAfter === undefined ? -Infinity : nowMs - durationMs(query.forgetAfter);

  const id = JSON.stringify([
    numberOf(solution.core.stream(query.stream)),
    groupFields,
    query.filters,
    query.forgetAfter,
  ]);
  const isOfEvents = shape.others === 'event';
  const note = (sightings: Sightings, { block, rows }: ResultRows): void => {
    const { byGroup } = sightings;
    block.decode([...groupFields, ...filters.fields, ...(isOfEvents ? [] : [LAST_EVENT, KEY])]);
    const groupAt = labelling.keysOf(block);
    const [lastEvents, keys] = isOfEvents ? [] : [block.column(LAST_EVENT), block.column(KEY)];
    for (const row of filters.passing(block, rows)) {
      const atMs = lastEvents ? Date.parse(textOf(lastEvents.value(row))) : (block.times.ms[row] as number);
      const group = groupAt(row);
      const known = byGroup.get(group);
      if (known ? atMs >= known.atMs : atMs > oldestMs) {
        if (!known) {
          checkWorkingEntries(byGroup.size + 1, 'groups');
          memory.take(bytesOf(group));
          sightings.bytes += bytesOf(group);
        }
        const key = keys ? detach(textOf(keys.value(row))) : '';
        byGroup.set(known ? group : detach(group), { atMs, key, number: block.first + row });
      }
    }
  };
  const stored = await solution.results(query.stream);
  const read = async (known: Sightings | undefined): Promise<Sightings> => {
    const sightings = known ? { ...known } : { after: 0, revisedUpTo: stored.end, bytes: 0, byGroup: new Map() };
    try {
      for await (const found of stored.scan({}, sightings.after)) {
        note(sightings, found);
        sightings.after = Math.max(sightings.after, found.block.last);
      }
    } finally {
      // A first read that outlasts its request still brings the next one further.
      remembered.set(id, { ...sightings });
    }
    return sightings;
  };
  let sightings = await read(remembered.get(id));
  if (await isAnyTakenBack(sightings, stored, context)) {
    sightings = await read(undefined);
  }
  sightings.revisedUpTo = stored.end;

  const selector = new Selector(query);
  await pacer.each(sightings.byGroup, ([group, { atMs }]) => {
    if (atMs > oldestMs) {
      selector.offer({ name: NAME, labels: labelling.labelsOf(group), values: [secondsSince(atMs, nowMs)], unit: 's' });
    } else if (sightings.byGroup.delete(group)) {
      sightings.bytes -= bytesOf(group);
    }
  });
  remembered.set(id, { ...sightings });
  const { series, notices } = selector.finish();
  return seriesFrames(series, {
    ...query,
    overTime: false,
    nameLabel: 'value',
    names: [NAME],
    notices,
    linksOf: ({ labels }) => [resultsLink(query.solution, query.stream, labels, shape.groupBy)],
  });
}

/** Whether a result behind a sighting has been withdrawn, or replaced by one that does not say as much. */
async function isAnyTakenBack(
  { revisedUpTo, byGroup }: Sightings,
  stored: ResultsView,
  { pacer, memory }: QueryContext
): Promise<boolean> {
  const replacedAt = new Map<string, number>();
  for await (const { block } of stored.scanRevisions({}, revisedUpTo)) {
    for (const row of block.replacements?.rows.filter((each) => block.isKept(each)) ?? []) {
      const key = detach(textOf(block.column(KEY).value(row)));
      memory.take(bytesOf(key));
      replacedAt.set(key, block.first + row);
    }
  }
  let isAny = false;
  await pacer.each(replacedAt.size > 0 ? byGroup.values() : [], ({ key, number }) => {
    isAny ||= (replacedAt.get(key) ?? 0) > number;
  });
  return isAny;
}
