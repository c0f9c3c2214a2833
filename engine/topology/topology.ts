import type { TimedBatch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import type { TopologySummary } from '../model/api/topologies';
import type { RemoteDefinition, TopologyDefinition } from '../model/definition/topology';
import type { Journal, Row } from '../state/journal';
import { compareValues } from '../values/numbers';
import type { Stored } from '../values/stored';
import type { Fields } from '../values/value';

import type { Feed } from './plan/feed';
import { TopologyPlan, type PlanSetup } from './plan/plan';
import { summaryOf } from './read/sample';
import { Views } from './read/views';
import type { Moment } from './reports/intake';
import { type ReportName, Reports } from './reports/reports';
import { Rollup, type Merged } from './rollup/rollup';
import type { Sliced } from './sliced';

export interface TopologySetup extends PlanSetup {
  stateId: string;
}

interface PendingRead {
  read(views: Views): Sliced<unknown>;
  resolve(outcome: unknown): void;
  reject(error: unknown): void;
}

/** Takes results into leaves, and rolls them up into KPIs a slice at a time. */
export class Topology implements Journal {
  readonly stateId: string;
  /** The streams whose results it takes. */
  readonly streams: readonly string[];
  readonly plan: TopologyPlan;
  readonly feeds: readonly Feed[];
  readonly reports: Reports;
  private readonly rollup: Rollup;
  private readonly reads = new Set<PendingRead>();
  private failure: Error | undefined;
  /** A pass, and then the reads that waited for it. */
  private running: Sliced | undefined;

  /** Throws a DefinitionFault. */
  constructor(
    readonly definition: TopologyDefinition,
    setup: TopologySetup
  ) {
    this.stateId = setup.stateId;
    this.plan = new TopologyPlan(definition, setup);
    this.reports = new Reports(this.plan);
    this.rollup = new Rollup(this.plan, this.reports);
    this.feeds = this.reports.intakes.map(({ rules }) => rules.feed);
    this.streams = [...new Set(this.feeds.map(({ stream }) => stream))];
  }

  get size(): number {
    return this.reports.size;
  }

  get bytes(): number {
    return this.reports.bytes + this.rollup.bytes;
  }

  /** Whether a pass is under way, or a reader is waiting for one. */
  get isBusy(): boolean {
    return this.running !== undefined || this.reads.size > 0;
  }

  get isInPass(): boolean {
    return this.running !== undefined;
  }

  /** When `settle` next has work, on the steady clock: -Infinity for now, and Infinity for not until something is taken. */
  get dueAtMs(): number {
    if (this.failure) {
      return Infinity;
    }
    return this.isBusy ? -Infinity : this.rollup.dueAtMs;
  }

  /** It is the same array for as long as the list is the same. */
  get remotes(): readonly RemoteDefinition[] {
    return this.reports.listRemotes();
  }

  /** Whether an own leaf has come that does not count until a merge has compared it with a back end's copy. */
  get awaitsMerge(): boolean {
    return this.rollup.awaitsMerge;
  }

  /** A glance, which may fall in the middle of a pass. */
  get summary(): TopologySummary {
    return summaryOf(new Views(this.rollup));
  }

  /** The fields that it reads from a stream's results. */
  fieldsOf(stream: string): string[] {
    return this.reports.fieldsOf(stream);
  }

  /** A result that it rejects gets a fault, and only takes its earlier revision away. */
  take(stream: string, results: TimedBatch, moment: Moment, faults: Faults): void {
    this.reports.take(stream, results, moment, faults);
  }

  remove(reports: readonly ReportName[]): void {
    reports.forEach((report) => this.reports.remove(report));
  }

  receive(merged: Merged): void {
    this.rollup.receive(merged);
  }

  /** Takes over the reports of the topology that this edit replaces. Every KPI is computed anew from them. */
  adopt(previous: Topology): void {
    this.reports.adopt(previous.reports);
  }

  /** Does about `budget` leaves' worth of what is due, and no more than one pass. True if work remains. */
  settle(nowMs: number, budget: number): boolean {
    if (this.dueAtMs <= nowMs) {
      this.running ??= this.passAndRead(nowMs);
    }
    for (let left = budget; this.running && left > 0;) {
      const step = this.running.next();
      this.running = step.done ? undefined : this.running;
      left -= step.value ?? 0;
    }
    return this.dueAtMs <= nowMs;
  }

  /** Runs a reader as part of `settle`, on a rollup that holds all that was taken before, and that holds still. */
  ask<Outcome>(read: (views: Views) => Sliced<Outcome>): Promise<Outcome> {
    return this.failure
      ? Promise.reject(this.failure)
      : new Promise((resolve, reject) => this.reads.add({ read, resolve, reject }));
  }

  /** Gives up computing for good, so that no reader waits in vain, or sees half a pass. Results are still taken. */
  abandon(reason: Error): void {
    this.failure = reason;
    this.running = undefined;
    this.reads.forEach(({ reject }) => reject(reason));
    this.reads.clear();
  }

  /** Every node, from the top down. It must be settled. */
  *nodes(): Iterable<Fields> {
    const views = new Views(this.rollup);
    for (const level of this.plan.levels.toReversed()) {
      const keyed = Array.from(views.membersOf(level), (member) => [member.key, views.referenceTo(member)] as const);
      keyed.sort(([one], [other]) => compareValues(one, other));
      for (const member of views.membersAt(keyed.map(([, reference]) => reference))) {
        yield { topology: this.definition.name, ...views.viewOf(member) } as Fields;
      }
    }
  }

  takeChanges(): Iterable<Row> {
    return this.reports.takeChanges();
  }

  snapshot(): Iterator<Row> {
    return this.reports.snapshot();
  }

  replay(content: Stored): number {
    return this.reports.replay(content);
  }

  recovered(): void {
    this.reports.recovered();
  }

  private *passAndRead(nowMs: number): Sliced {
    const reads = [...this.reads];
    yield* this.rollup.pass(nowMs);
    for (const pending of reads) {
      try {
        pending.resolve(yield* pending.read(new Views(this.rollup)));
      } catch (error) {
        pending.reject(error);
      }
      this.reads.delete(pending);
    }
  }
}
