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
import type { QueryContext } from '../view';

const NAME = 'Time since the last result';
const LAST_EVENT = 'meta.lastEventAt';

/** When each group was last heard of, in the results up to a block. */
interface Sightings {
  after: number;
  bytes: number;
  lastMsByGroup: Map<string, number>;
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
  return 100 + key.length;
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
  const sightings = remembered.get(id) ?? { after: 0, bytes: 0, lastMsByGroup: new Map<string, number>() };
  const { lastMsByGroup } = sightings;
  const isOfEvents = shape.others === 'event';
  const note = ({ block, rows }: ResultRows): void => {
    block.decode([...groupFields, ...filters.fields, ...(isOfEvents ? [] : [LAST_EVENT])]);
    const keyAt = labelling.keysOf(block);
    const lastEvents = isOfEvents ? undefined : block.column(LAST_EVENT);
    for (const row of filters.passing(block, rows)) {
      const atMs = lastEvents ? Date.parse(textOf(lastEvents.value(row))) : (block.times.ms[row] as number);
      const key = keyAt(row);
      const knownMs = lastMsByGroup.get(key);
      if (atMs > (knownMs ?? oldestMs)) {
        if (knownMs === undefined) {
          checkWorkingEntries(lastMsByGroup.size + 1, 'groups');
          memory.take(bytesOf(key));
          sightings.bytes += bytesOf(key);
        }
        lastMsByGroup.set(knownMs === undefined ? detach(key) : key, atMs);
      }
    }
  };
  try {
    for await (const found of (await solution.results(query.stream)).scan({}, sightings.after)) {
      note(found);
      sightings.after = Math.max(sightings.after, found.block.last);
    }
  } finally {
    // A first read that outlasts its request still brings the next one further.
    remembered.set(id, { ...sightings });
  }

  const selector = new Selector(query);
  await pacer.each(lastMsByGroup, ([key, atMs]) => {
    if (atMs > oldestMs) {
      selector.offer({ name: NAME, labels: labelling.labelsOf(key), values: [secondsSince(atMs, nowMs)], unit: 's' });
    } else if (lastMsByGroup.delete(key)) {
      sightings.bytes -= bytesOf(key);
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
