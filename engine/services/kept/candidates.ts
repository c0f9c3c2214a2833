import type { TimedBatch } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import type { Hosted } from '../../partition/hosted';
import type { Period } from '../../periods/period-finder';
import { streamsTo } from '../../plan/ways';
import { entrancesOf } from '../../streams/kept/index-plan';
import { changesField } from '../../streams/rejected/path';
import type { Stage, Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { setField } from '../../values/fields';
import { Grouping, groupText } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { ReadContext } from '../results/results';

import { type Claim, type Level, stepsBetween } from './claims';
import type { WantedGroup } from './group-filter';
import { Replay, type ReplayOptions } from './replay';
import type { KeptContext } from './scan';

/** A number and a time, in lists that have room to grow. */
const CANDIDATE_BYTES = 40;

export interface Search {
  context: KeptContext;
  read: ReadContext;
  hosted: Hosted;
}

/** A group and period. With fewer fields than its aggregator has and `isLoose`, it is all that have these values. */
export type Bucket = Pick<Claim, 'groupBy' | 'group' | 'period'> & { isLoose?: boolean };

/** The events of a bucket, in order of number. */
export interface Candidates {
  numbers: number[];
  timesMs: number[];
}

function nameOf(startMs: number | undefined, endMs: number | undefined, group: string): string {
  return `${startMs} ${endMs} ${group}`;
}

function nameOfBucket({ period, group }: Bucket): string {
  return nameOf(period && nanosToMs(period.start), period && nanosToMs(period.end), group);
}

/** What the index is to be asked, which knows the first aggregator on the way. That may be a window. */
export function groupsOf(root: Stream, level: Level, buckets: readonly Bucket[]): WantedGroup[] {
  const above = streamsTo(level.stream);
  const entrances = entrancesOf(root).filter(
    ({ stream, step }) => step === level.step || (above.includes(stream) && !step.traits.results)
  );
  return entrances.flatMap(({ stream, step }) => {
    const between = step === level.step ? [] : stepsBetween(step, level.stream, level.step);
    return buckets.map(({ groupBy, group: key }) => {
      const [values, group] = [new Grouping(groupBy).valuesOf(key), {} as Fields];
      groupBy.forEach((field, at) => changesField(between, field) || setField(group, field, values[at] ?? null));
      return { stream: stream.id, step: step.id, group };
    });
  });
}

/** The buckets that have the same fields. */
class Sorter {
  readonly byName = new Map<string, Candidates>();

  constructor(private readonly shape: Bucket) {}

  take({ step }: Stage, { events, rows, times, trails }: TimedBatch, faults: Faults): number {
    const { groupBy, isLoose } = this.shape;
    const { grouping, settings, table } = step.aggregator as Level['aggregator'];
    const isAlike =
      groupBy.every((field) => grouping.fields.includes(field)) &&
      (isLoose || groupBy.length === grouping.fields.length);
    const columns = groupBy.map((field) => events.column(field));
    let count = 0;
    for (const row of isAlike ? rows : []) {
      if (faults.reasonFor(row) === undefined) {
        const ms = times.ms[row] as number;
        const texts = columns.map((column) => groupText(column.value(row)));
        const period: Period | undefined = isLoose
          ? undefined
          : settings.rules.periodFinder?.find(ms, times.nanos[row] as number, table.keys.anchorAt(row));
        const found = this.byName.get(
          nameOf(period?.startMs, period?.endMs, texts.length > 1 ? JSON.stringify(texts) : (texts[0] ?? ''))
        );
        found?.numbers.push(trails.index(row) as number);
        found?.timesMs.push(ms);
        count += found ? 1 : 0;
      }
    }
    return count;
  }
}

/** The events of `root` that count at an aggregator in each of these buckets, as they were grouped when they were counted. */
export async function candidatesIn(
  { context, read, hosted }: Search,
  { root, level }: { root: Stream; level: Level },
  buckets: readonly Bucket[],
  { upTo, ...options }: Pick<ReplayOptions, 'fromMs' | 'toMs' | 'isRetracted' | 'isOfRetracted'> & { upTo: number }
): Promise<Candidates[]> {
  const sorters = new Map<string, Sorter>();
  const found = buckets.map((bucket) => {
    const [shape, name] = [JSON.stringify([bucket.groupBy, bucket.isLoose]), nameOfBucket(bucket)];
    const sorter = sorters.get(shape) ?? new Sorter(bucket);
    const candidates = sorter.byName.get(name) ?? { numbers: [], timesMs: [] };
    sorters.set(shape, sorter);
    sorter.byName.set(name, candidates);
    return candidates;
  });
  const isLevel = ({ stream, step }: Stage): boolean => stream.id === level.stream.id && step.id === level.step.id;
  const reach = (stage: Stage, batch: TimedBatch): void => {
    if (isLevel(stage)) {
      const faults = new Faults();
      stage.step.aggregator?.check(batch, faults);
      sorters.forEach((sorter) => read.memory.take(CANDIDATE_BYTES * sorter.take(stage, batch, faults)));
    }
  };
  const isPassedOver = (stage: Stage): boolean =>
    !isLevel(stage) && stage.step.traits.holdsSessions && !stage.step.traits.results;
  const groups = groupsOf(root, level, buckets);
  const replay = new Replay(
    context,
    hosted,
    root,
    { ...options, as: 'met', groups, isPassedOver, memory: read.memory },
    { reach }
  );
  try {
    for (const steps = replay.run({ upTo }); !(await steps.next()).done;) {
      await read.pacer.pauseIfDue();
    }
  } finally {
    replay.dispose();
  }
  new Set(found).forEach(putInOrder);
  return found;
}

/** A segment is read once for each recomputation that has taken some of it, so its events may come out of turn. */
function putInOrder(candidates: Candidates): void {
  const { numbers, timesMs } = candidates;
  if (numbers.some((number, at) => number < (numbers[at - 1] ?? 0))) {
    const order = [...numbers.keys()].sort((one, other) => (numbers[one] as number) - (numbers[other] as number));
    candidates.numbers = order.map((at) => numbers[at] as number);
    candidates.timesMs = order.map((at) => timesMs[at] as number);
  }
}
