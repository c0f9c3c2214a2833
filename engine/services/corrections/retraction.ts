import type { Via } from '../../batch/via';
import { Problem } from '../../model/api/problem';
import { streamsAlong, streamsFrom } from '../../plan/ways';
import type { Aggregator } from '../../sessions/aggregator';
import { viaIn } from '../../streams/rejected/saved-trail';
import { purgeTrash } from '../actions/trash';
import { countCorrection } from '../kept/corrected';
import { mark } from '../kept/marks';
import { unseenFieldsIn } from '../kept/selection';

import { Amendment } from './amendment';
import type { Bench } from './bench';
import { type Cell, inSteps } from './cells';
import type { Changes } from './changes';
import { type Chosen, choose } from './choice';
import { Comparison } from './comparison';
import { refuseUnlessRevisable } from './extent';
import { Leaves } from './leaves';
import { OpenOnly } from './open-only';
import { reachFor } from './orders';
import { provenCells } from './proof';
import { type Reach, inletAt, intakeOf, nameOf } from './reach';
import { takeOffList, waitingIn } from './waiting';
import { Touched } from './touched';
import { releaseClosedWindows } from './windows';
import { BYTES_PER_CELL, type Work } from './work';

const NO_TIME = { fromMs: 0, toMs: 0 };

/** A restoration must begin again without these events. */
class Replaced extends Problem {
  constructor(readonly numbers: readonly number[]) {
    super(409, 'Later events have taken the ids of some of these');
  }
}

/** Retracts or restores events, in one commit. */
class Retraction {
  private readonly touched: Touched;
  private readonly leaves: Leaves;
  private comparison: Comparison | undefined;
  private openOnly: OpenOnly[] = [];

  constructor(
    private readonly work: Work,
    private readonly reach: Reach,
    private readonly chosen: Chosen,
    /** How many events have been left out as replaced. */
    private readonly leftOut: number
  ) {
    this.touched = new Touched(work, reach);
    this.leaves = new Leaves(work, reach, { chosen });
  }

  async run(): Promise<void> {
    const { work, reach, chosen, touched } = this;
    await touched.find(chosen);
    await work.settled?.();
    work.report(0.4);
    const { span } = touched;
    Object.assign(work.outcome, { events: chosen.size, span: span ?? work.order.span });
    if (span) {
      refuseUnlessRevisable(work.hosted, reach, span);
      const range = { ...span, groups: touched.groupsOf(reach.inlets.map(intakeOf)) };
      this.comparison = new Comparison(work, reach, chosen, range, (stage, batch) => {
        const inlet = inletAt(reach, stage);
        return inlet && [intakeOf(inlet), touched.neighboursIn(inlet, batch)];
      });
    }
    this.openOnly = reach.unrevised.map((aggregate) => new OpenOnly(work, reach, aggregate, chosen, touched));
    await this.catchUp(() => work.read.pacer.pauseIfDue());
    await this.leaves.catchUp(() => work.read.pacer.pauseIfDue());
    work.report(0.8);
    await work.commit({ progress: 1, prepare: (bench) => this.prepare(bench) });
  }

  dispose(): void {
    [this.touched, this.leaves, this.comparison, ...this.openOnly].forEach((each) => each?.dispose());
  }

  private async catchUp(pause: () => Promise<void> | undefined): Promise<void> {
    for (const each of [this.comparison, ...this.openOnly]) {
      await each?.catchUp(pause);
    }
  }

  private async prepare(bench: Bench): Promise<(changes: Changes) => Promise<void>> {
    const { work, chosen, touched, comparison } = this;
    const { span = NO_TIME } = touched;
    const reach = reachFor(bench.hosted, work.order);
    await this.catchUp(() => bench.pause());
    if (work.order.kind === 'restore') {
      // An event that is named by its number is not passed over.
      const replaced = work.order.choice.events ? [] : touched.ids.replaced(work.hosted, bench);
      if (replaced.length > 0) {
        throw new Replaced(replaced);
      }
      touched.ids.refuseIfTaken(work.hosted, bench, chosen);
    }
    const cells = await this.openCells(bench, reach);
    if (comparison) {
      refuseUnlessRevisable(work.hosted, this.reach, span);
      for (const { aggregate } of reach.inlets.filter(({ window }) => !window)) {
        const places = touched.sessionsOf(aggregate);
        work.read.memory.take(places.length * BYTES_PER_CELL);
        cells.set(aggregate, await provenCells(bench, aggregate, comparison, { places, isEdited: touched.isEdited }));
      }
    }
    const correctLeaves = await this.leaves.prepare(bench);
    return async (changes) => {
      const amendment = await Amendment.begin([bench, reach, span, 'retraction', changes], (inlet) => {
        const own = cells.get(inlet);
        return own && new Set(own.map(({ group }) => group));
      });
      for (const { window, aggregate } of reach.inlets) {
        const starts = window && touched.startsIn(window);
        if (window && starts && comparison) {
          const rebuilds = [comparison.before, comparison.after];
          await releaseClosedWindows(amendment, { window, aggregate }, rebuilds, (start) => starts.has(start));
          for (const each of [window, aggregate]) {
            cells.set(each, await provenCells(bench, each, comparison, { starts, isEdited: touched.isEdited }));
          }
        }
      }
      for (const [aggregator, own] of cells) {
        await amendment.replace(aggregator, own);
      }
      await amendment.follow();
      await correctLeaves();
      await this.dismissWaiting(bench);
      await this.record(
        bench,
        [...cells.keys()].filter((each) => !reach.unrevised.includes(each))
      );
    };
  }

  /** Those of the aggregates that give no revisions. It notes what is left untouched, and refuses if that is all. */
  private async openCells(bench: Bench, reach: Reach): Promise<Map<Aggregator, Cell[]>> {
    const cells = new Map<Aggregator, Cell[]>();
    const left: string[] = [];
    for (const [index, aggregate] of reach.unrevised.entries()) {
      const own = await this.openOnly[index]?.cells(bench, aggregate);
      if (own) {
        cells.set(aggregate, own);
      } else {
        left.push(
          `${nameOf(aggregate)} stays as it is: it gives no revisions, and not all of these events are in its open sessions.`
        );
      }
    }
    if (left.length > 0 && reach.inlets.length + reach.taps.length === 0) {
      throw new Problem(409, [...left, 'Nothing was changed.'].join(' '));
    }
    const { where } = this.work.order.choice;
    const hints = this.chosen.size === 0 ? unseenFieldsIn(this.reach.root, where) : [];
    const dismissed = [...this.chosen.values()].filter((each) => each?.isDismissed).length;
    const uncounted = [
      ['Events that stay retracted, since later ones with their ids have taken their place', this.leftOut] as const,
      ['Events that had been rejected, and stay dismissed until they are sent again', dismissed] as const,
    ].flatMap(([what, count]) => (count > 0 ? `${what}: ${count.toLocaleString('en-US')}.` : []));
    this.work.outcome.notes = [...hints, ...uncounted, ...left, ...reach.untouched];
    return cells;
  }

  private async dismissWaiting(bench: Bench): Promise<void> {
    const { transaction, hosted } = bench;
    const { work, chosen } = this;
    for (const stream of work.order.kind === 'retract' ? streamsFrom(this.reach.root) : []) {
      const places = new Set<number>();
      const isOwn = (via: Via): boolean => streamsAlong(stream, via)[0] === this.reach.root;
      for await (const entries of waitingIn(work.context.store, work.hosted, stream)) {
        entries.forEach(([place, { kept = 0, trail }]) => chosen.has(kept) && isOwn(viaIn(trail)) && places.add(place));
        await bench.pause();
      }
      work.outcome.counts.cleared += places.size;
      await (transaction && inSteps(takeOffList(transaction, hosted, stream, places, 'dismissed'), bench.pause));
    }
  }

  /** What a plan leaves out: the marks, the ids and the trash. */
  private async record(bench: Bench, aggregators: readonly Aggregator[]): Promise<void> {
    const { transaction, hosted } = bench;
    const { chosen, touched, comparison } = this;
    const { kind, by, reason = null } = this.work.order;
    if (!transaction) {
      return;
    }
    const retracted = { kind: 'retracted', by, atMs: transaction.nowMs, reason } as const;
    mark(transaction, hosted, this.reach.root, chosen.keys(), kind === 'retract' ? retracted : { kind: 'restored' });
    void (chosen.size > 0 && countCorrection(hosted, this.reach.root));
    await (kind === 'retract' ? touched.ids.free(bench) : touched.ids.take(bench));
    for (const aggregator of aggregators) {
      const twins = [comparison?.before, comparison?.after].flatMap((each) => each?.twinOf(aggregator) ?? []);
      await purgeTrash(transaction, hosted, aggregator.stateId, (...cell) =>
        twins.some((twin) => twin.table.sessionAt(...cell))
      );
    }
  }
}

export async function retract(work: Work): Promise<void> {
  const reach = reachFor(work.hosted, work.order);
  const chosen = await choose(work);
  for (const all = chosen.size; ;) {
    const retraction = new Retraction(work, reach, chosen, all - chosen.size);
    try {
      return await retraction.run();
    } catch (error) {
      if (!(error instanceof Replaced)) {
        throw error;
      }
      error.numbers.forEach((number) => chosen.delete(number));
    } finally {
      retraction.dispose();
    }
  }
}
