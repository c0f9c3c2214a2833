import { type TimedBatch, withRows } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { Problem } from '../../model/api/problem';
import type { Interval } from '../../periods/periods';
import { comparerTo } from '../../plan/ways';
import type { Aggregator } from '../../sessions/aggregator';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Session } from '../../sessions/table/session';
import type { Stage } from '../../streams/stream';
import { Replay, type WantedGroup } from '../kept/replay';

import { inSteps, sessionsIn } from './cells';
import type { Chosen } from './choice';
import { ChosenIds } from './ids';
import { type Inlet, type Reach, inletAt } from './reach';
import { Rebuild } from './rebuild';
import { ALL_TIME, type Span, hull, spanOfPeriod } from './span';
import type { Work } from './work';

/** With more, the index would rule out little. */
const MAX_WANTED_GROUPS = 10_000;

function edited(place: string): Problem {
  return new Problem(
    409,
    `These events count in ${place} as it was before an edit. Nothing was changed. Recompute their periods first.`
  );
}

function settingsOf({ stream, step }: Stage): string {
  const { aggregate, window, script } = step.definition;
  // How it is watched has no bearing on its values.
  const unwatched = (settings?: object): unknown =>
    settings && { ...settings, expose: undefined, alertAfter: undefined };
  return JSON.stringify([
    { ...step.definition, aggregate: unwatched(aggregate), window: unwatched(window), script: unwatched(script) },
    stream.definition.time,
  ]);
}

/** Where the chosen events count: their groups and periods, and their ids. */
export class Touched {
  readonly ids: ChosenIds;
  /** All the periods of inlets. Undefined if they count in none. */
  span: Span | undefined;
  /** Some have met another aggregate than today's. */
  isEdited = false;
  /** The aggregates without revisions that some have met in an earlier form. */
  readonly edited = new Set<Aggregator>();
  /** It has a session wherever one belongs. */
  private readonly rebuild: Rebuild;
  /** By the state id of a window, the starts of those of its periods that hold one. All groups of these are touched. */
  private readonly windows = new Map<string, Set<bigint>>();

  constructor(
    private readonly work: Work,
    private readonly reach: Reach
  ) {
    this.ids = new ChosenIds(work.read.memory);
    this.rebuild = new Rebuild(work, (stream, rejected) => {
      throw edited(`${stream}/${rejected.function}`);
    });
  }

  /** Throws a Problem if they count in an aggregate that an edit has put out of reach. */
  async find(chosen: Chosen): Promise<void> {
    const { context, hosted, read } = this.work;
    const only = Float64Array.from(chosen.keys()).sort();
    const replay = new Replay(
      context,
      hosted,
      this.reach.root,
      { as: 'met', only, isRetracted: () => false, readsAllTimes: true, memory: read.memory },
      { reach: (...rows) => this.add(...rows), passes: (...rows) => this.ids.add(...rows) }
    );
    await inSteps(replay.run({ after: (only[0] ?? 1) - 1, upTo: only.at(-1) ?? 0 }), () => {
      this.rebuild.countMemory();
      return read.pacer.pauseIfDue();
    }).finally(() => replay.dispose());
    for (const { aggregate } of this.reach.inlets.filter(({ window }) => !window)) {
      this.sessionsOf(aggregate).forEach((session) => this.cover(aggregate.boundsOf(session)));
    }
  }

  /** Sessions that hold only the chosen events. */
  sessionsOf(aggregator: Aggregator): Session[] {
    return [...sessionsIn(this.rebuild.twinOf(aggregator), ALL_TIME)];
  }

  startsIn(window: Aggregator): ReadonlySet<bigint> | undefined {
    return this.windows.get(window.stateId);
  }

  /** What a replay needs to read for these aggregators. */
  groupsOf(aggregators: readonly Aggregator[]): WantedGroup[] | undefined {
    const groups = aggregators.flatMap((aggregator) => {
      const { stream, step } = this.rebuild.stageOf(aggregator);
      const keys = new Set(this.sessionsOf(aggregator).map(({ key }) => key));
      const own = this.startsIn(aggregator) ? [{}] : Array.from(keys, (key) => aggregator.grouping.groupOf(key));
      return own.map((group) => ({ stream: stream.id, step: step.id, group }));
    });
    return groups.length > MAX_WANTED_GROUPS ? undefined : groups;
  }

  /** The rows that share a group and period with a chosen event. */
  neighboursIn({ window, aggregate, periods }: Inlet, batch: TimedBatch): TimedBatch {
    const { rows, times } = batch;
    if (window) {
      return withRows(
        batch,
        rows.filter((row) => this.startsIn(window)?.has(periods(times.get(row)).start))
      );
    }
    const [{ table }, faults] = [this.rebuild.twinOf(aggregate), new Faults()];
    table.keys.readTimed(batch, faults);
    const isTouched = (row: number): boolean =>
      faults.reasonFor(row) === undefined &&
      table.place(row, times.ms[row] as number, times.nanos[row] as number) !== NO_SLOT;
    return withRows(batch, rows.filter(isTouched));
  }

  dispose(): void {
    this.rebuild.dispose();
  }

  private add(stage: Stage, batch: TimedBatch): void {
    const { solution } = this.work.hosted;
    const [inlet, today] = [inletAt(this.reach, stage), solution.stages.get(stage.address)];
    const isEdited = !today || settingsOf(stage) !== settingsOf(today);
    const unrevised = this.reach.unrevised.find(({ stateId }) => stateId === stage.address);
    const stream = solution.streamWithId(stage.stream.id);
    if (inlet) {
      this.isEdited ||= isEdited;
      this.addToInlet(inlet, batch);
    } else if (unrevised && !isEdited) {
      this.rebuild.add(unrevised, batch);
    } else if (unrevised) {
      this.edited.add(unrevised);
    } else if (stream && !comparerTo(stream) && (today ?? stage).step.aggregator?.wholes) {
      throw edited(`${stage.stream.name}/${stage.step.name}`);
    }
  }

  private addToInlet(inlet: Inlet, batch: TimedBatch): void {
    const { window, aggregate, periods } = inlet;
    if (!window) {
      return this.rebuild.add(aggregate, batch);
    }
    const starts = this.windows.get(window.stateId) ?? new Set();
    for (const row of batch.rows) {
      const period = periods(batch.times.get(row));
      if (!starts.has(period.start)) {
        this.cover(period);
        starts.add(period.start);
      }
    }
    this.windows.set(window.stateId, starts);
  }

  private cover(period: Interval): void {
    const span = spanOfPeriod(period);
    this.span = hull(this.span ?? span, span);
  }
}
