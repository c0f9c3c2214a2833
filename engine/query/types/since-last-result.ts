import { LRUCache } from 'lru-cache';

import type { StreamResult } from '../../results/result';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { detach } from '../../values/grouping';
import type { ResultMeta } from '../../model/api/results';
import { durationMs } from '../../model/duration';
import type { Frame } from '../../model/query/frames';
import { MAX_WORKING_ENTRIES } from '../../model/query/limits';
import type { Query } from '../../model/query/query';
import { Filters } from '../filters';
import { Selector } from '../frames/selection';
import { seriesFrames } from '../frames/series';
import { Labelling } from '../labelling';
import { resultsLink } from '../links';
import { secondsSince } from '../metrics/readings';
import { checkWorkingEntries } from '../refusals';
import { groupFieldsOf, resultShape } from '../shape';
import type { Context } from '../view';

const NAME = 'Time since the last result';

/** When each group was last heard of, in the results up to a block. */
interface Sightings {
  after: number;
  lastMsByGroup: Map<string, number>;
}

/**
 * The time range must not count here: a device that is silent for longer would vanish, and its alert resolve. So all
 * stored results are read once, and later queries go on from there.
 */
const remembered = new LRUCache<string, Sightings>({
  max: 100,
  maxSize: 4 * MAX_WORKING_ENTRIES,
  sizeCalculation: ({ lastMsByGroup }) => lastMsByGroup.size + 1,
});

/** Each compiled stream gets a number, so that nothing remembered outlasts an edit or crosses to another stream. */
const streamNumbers = new WeakMap<Stream, number>();
let lastStreamNumber = 0;

function numberOf(stream: Stream): number {
  const number = streamNumbers.get(stream) ?? ++lastStreamNumber;
  streamNumbers.set(stream, number);
  return number;
}

export async function sinceLastResult(query: Query<'sinceLastResult'>, context: Context): Promise<Frame[]> {
  const { engine, nowMs, pacer } = context;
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
  const sightings = remembered.get(id) ?? { after: 0, lastMsByGroup: new Map<string, number>() };
  const { lastMsByGroup } = sightings;
  const note = (result: StreamResult): void => {
    const atMs =
      shape.others === 'event'
        ? nanosToMs(result.time)
        : Date.parse((result.data.meta as ResultMeta | undefined)?.lastEventAt ?? '');
    const key = labelling.keyOf(result.data);
    if (atMs > (lastMsByGroup.get(key) ?? oldestMs) && filters.passes(result)) {
      checkWorkingEntries(lastMsByGroup.set(detach(key), atMs).size, 'groups');
    }
  };
  try {
    for await (const block of solution.results(query.stream, { after: sightings.after })) {
      await pacer.each(block, note);
      sightings.after = Math.max(sightings.after, block.last);
    }
  } finally {
    // A first read that outlasts its request still brings the next one further.
    remembered.set(id, { ...sightings });
  }

  const selector = new Selector(query);
  await pacer.each(lastMsByGroup, ([key, atMs]) => {
    if (atMs > oldestMs) {
      selector.offer({ name: NAME, labels: labelling.labelsOf(key), values: [secondsSince(atMs, nowMs)], unit: 's' });
    } else {
      lastMsByGroup.delete(key);
    }
  });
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
