import type { TimedBatch } from '../../batch/batch';
import { Problem } from '../../model/api/problem';
import type { Stage } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { purgeTrash } from '../actions/trash';
import { countCorrection } from '../kept/corrected';
import { noteRecomputation } from '../kept/coverage';
import { Replay } from '../kept/replay';

import { Amendment } from './amendment';
import type { Bench } from './bench';
import { cellsOf, sessionsIn } from './cells';
import type { Changes } from './changes';
import { type Extent, extentOf, noteCompleted, refuseUnlessRevisable, withMargins } from './extent';
import { Leaves } from './leaves';
import { Leftovers } from './leftovers';
import { Margins } from './margins';
import { reachFor } from './orders';
import { Partners } from './partners';
import { PreludeReader } from './preludes';
import { type Reach, aggregatorsIn, inletAt, intakeOf, marginMsOf, nameOf, wholesOf, withoutRevisions } from './reach';
import { Rebuild } from './rebuild';
import { type Span, commonBound, inclusive, reachesInto } from './span';
import { Verdicts } from './verdicts';
import { releaseClosedWindows } from './windows';
import { BYTES_PER_CELL, type Work } from './work';

/** A commit takes whole periods until it has this many sessions. */
const SESSIONS_PER_COMMIT = 20_000;

/** The share of a pass that reading its events is taken to be. */
const READING_SHARE = 0.7;

/** One reading of the kept events of some periods, and the commits that follow from it. */
class Pass {
  /** How far its commits have come. */
  reachedMs: number;
  private readonly rebuild: Rebuild;
  private readonly verdicts: Verdicts;
  private readonly partners: Partners;
  private readonly margins: Margins;
  private readonly preludes: PreludeReader;
  private replay: Replay | undefined;
  /** A leaf's events can be of any period, so the last commit corrects them all. */
  private leaves: Leaves | undefined;
  private replayedUpTo = 0;
  private isAmending = false;

  /** It takes the progress from `done` to 1, or half the way if another pass must follow. */
  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    private readonly extent: Extent,
    private readonly span: Span,
    public done: number
  ) {
    this.reachedMs = span.fromMs;
    this.verdicts = new Verdicts(work, reach, extent.span);
    const { solution } = work.hosted;
    this.rebuild = new Rebuild(work, (name, rejected) => this.verdicts.rejected(solution.stream(name), rejected));
    this.partners = new Partners(work, reach, span, (...rows) => this.addOfPartner(...rows));
    this.margins = new Margins(work, reach, span, this.rebuild);
    this.preludes = new PreludeReader(work, reach, extent, span.fromMs);
  }

  async run(): Promise<void> {
    const { work, reach, span, rebuild, verdicts, done } = this;
    const share = (1 - done) / (span.toMs < this.extent.span.toMs ? 2 : 1);
    const [waiting, readsAllTimes] = [await verdicts.readLists(), reach.taps.length > 0];
    const options = { as: 'today', ...span, memory: work.read.memory, waiting, readsAllTimes } as const;
    this.replay = new Replay(work.context, work.hosted, reach.root, options, {
      reach(stage, batch) {
        const inlet = inletAt(reach, stage);
        if (inlet) {
          verdicts.passed(inlet.stream, batch);
          rebuild.add(intakeOf(inlet), batch);
        }
      },
      leave: (stream, batch) =>
        void (reach.taps.some((tap) => tap.stream.id === stream.id) && verdicts.passed(stream, batch)),
      rejected: (...rejection) => verdicts.rejected(...rejection),
      duplicate: (...copy) => verdicts.duplicate(...copy),
    });
    await this.catchUp(async (part) => {
      work.report(done + share * READING_SHARE * part);
      await work.read.pacer.pauseIfDue();
    });

    // An event whose anchor has changed must leave one period in the commit in which it joins the other. And a
    // period that goes on from another would get a revision in the commit of each.
    const isUndivided = marginMsOf(reach) > 0 || aggregatorsIn(reach).some(({ wholes }) => wholes?.corrector);
    const ends = [...(isUndivided ? [] : this.cuts(SESSIONS_PER_COMMIT)), span.toMs];
    for (const [index, toMs] of ends.entries()) {
      const part = { fromMs: this.reachedMs, toMs };
      const progress = done + share * (READING_SHARE + ((1 - READING_SHARE) * (index + 1)) / ends.length);
      const reachedMs = toMs < this.extent.span.toMs ? toMs : undefined;
      if (reachedMs === undefined) {
        this.leaves = new Leaves(work, reach, { span: this.extent.span, waiting });
        await this.leaves.catchUp(() => work.read.pacer.pauseIfDue());
      }
      await this.catchUp(() => work.read.pacer.pauseIfDue());
      await work.commit({ progress, reachedMs, prepare: (bench) => this.prepare(bench, part) });
      [this.reachedMs, this.done, this.isAmending] = [toMs, progress, false];
    }
  }

  /** Where a shorter pass could end, with about half of the periods that this one has met and not committed. */
  get middleMs(): number | undefined {
    const cuts = this.isAmending ? [] : this.cuts(1);
    return cuts[Math.floor((cuts.length - 1) / 2)];
  }

  dispose(): void {
    this.replay?.dispose();
    this.partners.dispose();
    this.margins.dispose();
    this.preludes.dispose();
    this.leaves?.dispose();
    this.rebuild.dispose();
    this.verdicts.dispose();
  }

  private async catchUp(pause: (part: number) => Promise<void> | undefined): Promise<void> {
    const upTo = await this.work.lastKept();
    const first = this.reach.root.record.kept.facts.goneUpTo;
    for await (const number of (this.replay as Replay).run({ after: this.replayedUpTo, upTo })) {
      this.rebuild.countMemory();
      await pause((number - first) / (upTo - first));
    }
    this.replayedUpTo = upTo;
    for (const others of [this.partners, this.margins, this.preludes]) {
      await others.catchUp(() => {
        this.rebuild.countMemory();
        return pause(1);
      });
    }
  }

  /** They go on counting, also in an aggregate that has taken the place of the one that they met. */
  private addOfPartner({ stream }: Stage, batch: TimedBatch): void {
    const inlet = this.reach.inlets.find((each) => each.stream.id === stream.id);
    if (inlet) {
      const { notes } = this.work.outcome;
      const note = `${nameOf(inlet.aggregate)} now rejects events of another stream, which are left out. Recompute that too, to list them.`;
      this.rebuild.add(intakeOf(inlet), batch, () => notes.includes(note) || notes.push(note));
    }
  }

  /** The bounds at which so many more of its sessions have ended, but for the last. */
  private cuts(sessions: number): number[] {
    const counts = new Map<number, number>();
    for (const inlet of this.reach.inlets) {
      const twin = this.rebuild.twinOf(intakeOf(inlet));
      for (const session of sessionsIn(twin, { fromMs: this.reachedMs, toMs: this.span.toMs })) {
        const endMs = nanosToMs(twin.boundsOf(session).end - 1n) + 1;
        counts.set(endMs, (counts.get(endMs) ?? 0) + 1);
      }
    }
    const ends = [...counts.keys()].sort((one, other) => one - other);
    const cuts: number[] = [];
    let count = 0;
    for (const endMs of ends) {
      if (endMs > (cuts.at(-1) ?? -Infinity) && (count += counts.get(endMs) as number) >= sessions) {
        cuts.push(commonBound(this.extent.periods, endMs, 1));
        count = 0;
      }
    }
    return cuts.filter((ms) => ms < Math.min(ends.at(-1) as number, this.span.toMs));
  }

  private async prepare(bench: Bench, span: Span): Promise<(changes: Changes) => Promise<void>> {
    const { work, reach, rebuild } = this;
    await this.catchUp(() => bench.pause());
    refuseUnlessRevisable(work.hosted, reach, withMargins(reach, span));
    await this.verdicts.check(span);
    const sessions = reach.inlets.flatMap((inlet) => [...sessionsIn(rebuild.twinOf(intakeOf(inlet)), span)]).length;
    rebuild.countMemory(sessions * BYTES_PER_CELL);
    const correctLeaves = await this.leaves?.prepare(bench);
    this.isAmending = true;
    return async (changes) => {
      await this.amend(bench, span, changes);
      await correctLeaves?.();
      work.outcome.events = Math.max(work.outcome.events, this.leaves?.events ?? 0);
    };
  }

  private async amend(bench: Bench, span: Span, changes: Changes): Promise<void> {
    const { work, rebuild, extent } = this;
    const { hosted, transaction } = bench;
    const reach = reachFor(hosted, work.order);
    const amendment = await Amendment.begin([bench, reach, span, 'recomputation', changes]);
    const leftovers = new Leftovers(amendment, work.read);
    for (const aggregator of aggregatorsIn(reach)) {
      const begun = aggregator.wholes?.corrector?.beginRecomputation(
        inclusive(span),
        this.preludes.of(aggregator),
        amendment.context
      );
      await (begun && bench.load(begun));
    }
    for (const { window, aggregate } of reach.inlets) {
      await (window && releaseClosedWindows(amendment, { window, aggregate }, [rebuild]));
    }
    await this.verdicts.carryOut(bench, span);
    let events = 0;
    for (const { window, aggregate, periods } of reach.inlets) {
      let own = 0;
      for (const aggregator of window ? [window, aggregate] : [aggregate]) {
        const wholes = aggregator === window ? [] : await bench.load(wholesOf(aggregate).files.within(inclusive(span)));
        const [open, fresh] = [sessionsIn(aggregator, span), sessionsIn(rebuild.twinOf(aggregator), span)];
        const cells = await cellsOf(bench, aggregator, { wholes, open, fresh });
        own = cells.reduce((sum, cell) => sum + (cell.fresh?.count ?? 0), own);
        void (aggregator.results === aggregator.wholes && leftovers.noteWholes(aggregator, wholes));
        await amendment.replace(aggregator, cells);
        await (transaction &&
          purgeTrash(transaction, hosted, aggregator.stateId, (_, time, anchor) =>
            reachesInto(span, periods(time, anchor))
          ));
      }
      events = Math.max(events, own);
    }
    await amendment.follow((aggregate) => leftovers.sweepInputs(aggregate));
    aggregatorsIn(reach).forEach(({ wholes }) => wholes?.corrector?.endRecomputation());
    for (const stream of reach.revised) {
      await leftovers.sweepResults(stream);
    }
    work.outcome.events += events;
    work.outcome.counts.keyless += leftovers.keyless;
    if (transaction) {
      countCorrection(hosted, reach.root);
      noteRecomputation(transaction, hosted, reach.root, { ...span, upTo: this.replayedUpTo });
      void (extent.isComplete && span.toMs === extent.span.toMs && noteCompleted(hosted, reach.root));
    }
  }
}

/** Runs kept events through today's definition and tables: all periods in one pass, or as many as fit the memory. */
export async function recompute(work: Work): Promise<void> {
  const { hosted, order, outcome } = work;
  const reach = reachFor(hosted, order);
  const extent = await extentOf(work, hosted, reach, order.span);
  Object.assign(outcome, {
    span: extent.span,
    notes: [...extent.notes, ...reach.unrevised.map(withoutRevisions), ...reach.untouched],
  });
  let span = { fromMs: work.reached?.ms ?? extent.span.fromMs, toMs: extent.span.toMs };
  for (let done = work.reached?.progress ?? 0; span.fromMs < span.toMs;) {
    const pass = new Pass(work, reach, extent, span, done);
    let { toMs } = extent.span;
    try {
      await pass.run();
    } catch (error) {
      const middleMs = error instanceof Problem && [413, 503].includes(error.status) ? pass.middleMs : undefined;
      if (middleMs === undefined) {
        throw error;
      }
      toMs = middleMs;
    } finally {
      pass.dispose();
    }
    [span, done] = [{ fromMs: pass.reachedMs, toMs }, pass.done];
  }
}
