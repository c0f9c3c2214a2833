import { type TimedBatch, withRows } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import { Problem } from '../../model/api/problem';
import { streamsFrom } from '../../plan/scope';
import type { Aggregator } from '../../sessions/aggregator';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Stage } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { purgeTrash } from '../actions/trash';
import { mark } from '../kept/marks';
import { Replay, type ReplayOptions, type ReplaySink, type WantedGroup } from '../kept/replay';

import { Amendment } from './amendment';
import type { Bench } from './bench';
import { type Cell, cellsOf, inSlices, sessionFor, sessionsIn } from './cells';
import type { Changes } from './changes';
import { type Chosen, choose } from './choice';
import { refuseUnlessRevisable } from './extent';
import { ChosenIds } from './ids';
import { reachFor } from './orders';
import { agrees, disagreement } from './proof';
import { type Inlet, type Reach, inletAt, intakeOf, wholesOf } from './reach';
import { Rebuild } from './rebuild';
import { ALL_TIME, type Span, hull } from './span';
import { takeOffList, waitingIn } from './waiting';
import { releaseClosedWindows } from './windows';
import { BYTES_PER_CELL, type Work } from './work';

/** With more, the index would rule out little. */
const MAX_WANTED_GROUPS = 10_000;

function narrowed(batch: TimedBatch, keeps: (row: number) => boolean): TimedBatch {
  return withRows(batch, batch.rows.filter(keeps));
}

/**
 * Retracts or restores events in one commit. The events of each group and period that they touch are gathered twice, as
 * they count now and as they are to count. The first proves that the second changes nothing else.
 */
class Retraction {
  /** It has a session wherever a chosen event belongs. */
  private readonly touched: Rebuild;
  private readonly before: Rebuild;
  private readonly after: Rebuild;
  private readonly ids: ChosenIds;
  /** The starts of the windows that chosen events lie in. All groups of those are gathered. */
  private readonly windows = new Map<Inlet, Set<bigint>>();
  private span: Span = { fromMs: Infinity, toMs: -Infinity };
  /** Some chosen events have met another aggregate than today's. */
  private isEdited = false;
  private replay: Replay | undefined;
  private replayedUpTo = 0;

  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    private readonly chosen: Chosen
  ) {
    [this.touched, this.before, this.after] = [new Rebuild(work), new Rebuild(work), new Rebuild(work)];
    this.ids = new ChosenIds(work.read.memory);
  }

  async run(): Promise<void> {
    const { work, reach, chosen } = this;
    const { pacer } = work.read;
    await this.findTouched();
    work.report(0.4);
    const isTouching = this.span.fromMs < this.span.toMs;
    Object.assign(work.outcome, { events: chosen.size, span: isTouching ? this.span : work.order.span });
    if (isTouching) {
      refuseUnlessRevisable(work.hosted, reach, this.span);
      const isRetracted = (number: number, isMarked: boolean): boolean => isMarked && !chosen.has(number);
      const options = { ...this.span, groups: this.wantedGroups(), isRetracted };
      this.replay = this.replayOf(options, { reach: (...rows) => this.gather(...rows) });
    }
    await this.catchUp(() => pacer.pauseIfDue());
    work.report(0.8);
    await work.commit({ progress: 1, prepare: (bench) => this.prepare(bench) });
  }

  dispose(): void {
    [this.replay, this.touched, this.before, this.after].forEach((each) => each?.dispose());
  }

  private replayOf(options: Omit<ReplayOptions, 'as'>, sink: ReplaySink): Replay {
    return new Replay(
      this.work.context,
      this.work.hosted,
      this.reach.root,
      { as: 'met', memory: this.work.read.memory, ...options },
      sink
    );
  }

  private async findTouched(): Promise<void> {
    const { work, chosen, touched } = this;
    const numbers = Float64Array.from(chosen.keys()).sort();
    const probe = this.replayOf(
      { only: numbers, isRetracted: () => false },
      { reach: (...rows) => this.touch(...rows), passes: (...rows) => this.ids.add(...rows) }
    );
    try {
      for await (const _ of probe.run({ after: (numbers[0] ?? 1) - 1, upTo: numbers.at(-1) ?? 0 })) {
        touched.countMemory();
        await work.read.pacer.pauseIfDue();
      }
    } finally {
      probe.dispose();
    }
  }

  private touch(stage: Stage, batch: TimedBatch): void {
    const inlet = inletAt(this.reach, stage);
    const today = this.work.hosted.solution.streamWithId(stage.stream.id);
    const step = today?.steps.find(({ address }) => address === stage.address);
    if (!inlet && today && (step ?? stage.step).aggregator?.wholes) {
      const place = `${today.name}/${stage.step.name}`;
      const cure = 'Nothing was changed. Recompute their periods first.';
      throw new Problem(
        409,
        `These events count in ${place}, which is no longer the first aggregate of its stream. ${cure}`
      );
    }
    if (!inlet) {
      return;
    }
    const settingsOf = ({ stream, step: { definition } }: Stage): string =>
      JSON.stringify([definition, stream.definition.time]);
    this.isEdited ||= settingsOf(stage) !== settingsOf(this.work.hosted.solution.stages.get(stage.address) ?? stage);
    const starts = this.windows.get(inlet) ?? new Set();
    for (const row of batch.rows) {
      const { start, end } = inlet.periods(batch.times.get(row));
      this.span = hull(this.span, { fromMs: nanosToMs(start), toMs: nanosToMs(end - 1n) + 1 });
      starts.add(start);
    }
    void (inlet.window ? this.windows.set(inlet, starts) : this.touched.add(inlet.aggregate, batch));
  }

  private wantedGroups(): WantedGroup[] | undefined {
    const groups = this.reach.inlets.flatMap((inlet) => {
      const intake = intakeOf(inlet);
      const keys = new Set(Array.from(sessionsIn(this.touched.twinOf(intake), ALL_TIME), ({ key }) => key));
      const step = inlet.stream.steps.find(({ aggregator }) => aggregator === intake)?.id as string;
      const own = this.windows.has(inlet) ? [{}] : Array.from(keys, (key) => intake.grouping.groupOf(key));
      return own.map((group) => ({ stream: inlet.stream.id, step, group }));
    });
    return groups.length > MAX_WANTED_GROUPS ? undefined : groups;
  }

  private gather(stage: Stage, batch: TimedBatch): void {
    const inlet = inletAt(this.reach, stage);
    if (inlet) {
      const all = narrowed(batch, this.touchTest(inlet, batch));
      const others = narrowed(all, (row) => !this.chosen.has(batch.trails.index(row) as number));
      const isRetracting = this.work.order.kind === 'retract';
      this.before.add(intakeOf(inlet), isRetracting ? all : others);
      this.after.add(intakeOf(inlet), isRetracting ? others : all);
    }
  }

  private touchTest(inlet: Inlet, batch: TimedBatch): (row: number) => boolean {
    const { times } = batch;
    if (inlet.window) {
      return (row) => this.windows.get(inlet)?.has(inlet.periods(times.get(row)).start) ?? false;
    }
    const [{ table }, faults] = [this.touched.twinOf(inlet.aggregate), new Faults()];
    table.keys.readTimed(batch, faults);
    return (row) =>
      faults.reasonFor(row) === undefined &&
      table.place(row, times.ms[row] as number, times.nanos[row] as number) !== NO_SLOT;
  }

  private async catchUp(pause: () => Promise<void> | undefined): Promise<void> {
    const upTo = await this.work.lastKept();
    for await (const _ of this.replay?.run({ after: this.replayedUpTo, upTo }) ?? []) {
      [this.before, this.after].forEach((each) => each.countMemory());
      await pause();
    }
    this.replayedUpTo = upTo;
  }

  private async prepare(bench: Bench): Promise<(changes: Changes) => Promise<void>> {
    const { work, chosen } = this;
    await this.catchUp(() => bench.pause());
    void (this.replay && refuseUnlessRevisable(work.hosted, this.reach, this.span));
    if (work.order.kind === 'restore') {
      this.ids.refuseIfTaken(
        work.hosted,
        bench,
        (first, second) => (chosen.get(second)?.arrivedMs ?? 0) >= (chosen.get(first)?.retractedMs ?? 0)
      );
    }
    const sessions = this.reach.inlets.reduce(
      (sum, inlet) => sum + this.touched.twinOf(inlet.aggregate).table.rows.size,
      0
    );
    this.touched.countMemory(sessions * BYTES_PER_CELL);
    const reach = reachFor(bench.hosted, work.order);
    const proven = new Map<Aggregator, Cell[]>();
    for (const { window, aggregate } of reach.inlets) {
      void (window || proven.set(aggregate, await this.provenCells(bench, aggregate)));
    }
    return async (changes) => {
      const amendment = await Amendment.begin(bench, reach, this.span, 'retraction', changes);
      for (const [index, { window, aggregate }] of reach.inlets.entries()) {
        const starts = this.windows.get(this.reach.inlets[index] as Inlet);
        if (window && starts) {
          await releaseClosedWindows(amendment, { window, aggregate }, [this.before, this.after], (start) =>
            starts.has(start)
          );
          for (const aggregator of [window, aggregate]) {
            proven.set(aggregator, await this.provenCells(bench, aggregator, starts));
          }
        }
      }
      for (const [aggregator, cells] of proven) {
        await amendment.replace(aggregator, cells);
      }
      await amendment.follow();
      await this.record(bench, [...proven.keys()]);
    };
  }

  /** Throws a Problem if a cell holds anything else than the kept events give. `windows` are the starts of those to take whole. */
  private async provenCells(bench: Bench, aggregator: Aggregator, windows?: ReadonlySet<bigint>): Promise<Cell[]> {
    const [before, after] = [this.before.twinOf(aggregator), this.after.twinOf(aggregator)];
    const touched = windows ? [before, after] : [this.touched.twinOf(aggregator)];
    const places = touched.flatMap((each) => [...sessionsIn(each, ALL_TIME)]);
    const cells = await cellsOf(bench, aggregator, {
      wholes: [],
      open: windows
        ? [...sessionsIn(aggregator, this.span)].filter((each) => windows.has(aggregator.boundsOf(each).start))
        : places.flatMap((each) => sessionFor(aggregator, each.key, each.first) ?? []),
      fresh: places,
    });
    const placed = cells as Array<Cell & { period: NonNullable<Cell['period']> }>;
    const found =
      aggregator.wholes && placed.length > 0 ? await bench.load(wholesOf(aggregator).files.find(placed)) : [];
    await inSlices(bench, placed.entries(), ([index, cell]) => {
      const { group, period } = cell;
      cell.wholes = aggregator.wholes?.ofTodaysGrouping(found[index] ?? []) ?? [];
      cell.fresh = sessionFor(after, group, period.start);
      // The events may be missing already, if an operator has deleted just their session.
      if (
        !agrees(aggregator, cell, sessionFor(before, group, period.start)) &&
        (this.isEdited || !agrees(aggregator, cell, cell.fresh))
      ) {
        throw disagreement(aggregator, cell);
      }
    });
    return cells;
  }

  /** All that a plan leaves out: the marks, the ids, the lists of rejected events and the trash. */
  private async record(bench: Bench, aggregators: readonly Aggregator[]): Promise<void> {
    const { transaction, hosted } = bench;
    const { work, chosen, reach } = this;
    const { kind, by, reason = null } = work.order;
    for (const stream of kind === 'retract' ? streamsFrom(reach.root) : []) {
      const places = new Set<number>();
      for await (const entries of waitingIn(work.context.store, work.hosted, stream)) {
        entries.forEach(([place, { kept = 0 }]) => chosen.has(kept) && places.add(place));
        await bench.pause();
      }
      work.outcome.counts.cleared += places.size;
      for await (const _ of transaction ? takeOffList(transaction, hosted, stream, places, 'dismissed') : []) {
        await bench.pause();
      }
    }
    if (transaction) {
      const atMs = transaction.nowMs;
      mark(
        transaction,
        hosted,
        reach.root,
        chosen.keys(),
        kind === 'retract' ? { kind: 'retracted', by, atMs, reason } : { kind: 'restored' }
      );
      await (kind === 'retract' ? this.ids.free(bench) : this.ids.take(bench));
      for (const aggregator of aggregators) {
        const twins = [this.before, this.after].map((each) => each.twinOf(aggregator));
        await purgeTrash(transaction, hosted, aggregator.stateId, (key, time) =>
          twins.some((twin) => sessionFor(twin, key, time))
        );
      }
    }
  }
}

export async function retract(work: Work): Promise<void> {
  const reach = reachFor(work.hosted, work.order);
  work.outcome.notes = reach.untouched;
  const retraction = new Retraction(work, reach, await choose(work));
  await retraction.run().finally(() => retraction.dispose());
}
