import type { TopologySummary } from '../model/api/topologies';
import type { RemoteDefinition, TopologyDefinition } from '../model/definition/topology';
import { type Entry, type EntryId, EntryJournal } from '../state/entry-journal';
import type { StreamResult } from '../results/result';
import type { Stored } from '../values/stored';
import { compareValues } from '../values/numbers';
import type { Fields } from '../values/value';

import { Facts } from './leaves/facts';
import type { Feed } from './plan/feed';
import { Plan, type PlanSetup } from './plan/plan';
import type { RowName } from './read/removal';
import { Rollup, type Merged } from './rollup/rollup';
import { summaryOf } from './read/sample';
import { Views } from './read/views';
import type { Work } from './work';

export interface TopologySetup extends PlanSetup {
  owner: string;
}

interface Question {
  read(views: Views): Work<unknown>;
  resolve(outcome: unknown): void;
  reject(error: unknown): void;
}

/** Takes results into leaves, and rolls them up into KPIs a slice at a time. */
export class Topology extends EntryJournal {
  readonly owner: string;
  /** The streams whose results it takes. */
  readonly streams: readonly string[];
  readonly plan: Plan;
  readonly feeds: readonly Feed[];
  readonly facts: Facts;
  private readonly rollup: Rollup;
  private readonly views: Views;
  private readonly questions = new Set<Question>();
  private failure: Error | undefined;
  private turn: Work | undefined;

  /** Throws a DefinitionFault. */
  constructor(
    readonly definition: TopologyDefinition,
    setup: TopologySetup
  ) {
    super();
    this.owner = setup.owner;
    this.plan = new Plan(definition, setup);
    this.facts = new Facts(this.plan);
    this.rollup = new Rollup(this.plan, this.facts);
    this.views = new Views(this.rollup);
    this.feeds = this.facts.intakes.map(({ rules }) => rules.feed);
    this.streams = [...new Set(this.feeds.map(({ stream }) => stream))];
  }

  get size(): number {
    return this.facts.size;
  }

  /** Whether a pass is under way, or a reader is waiting for one. */
  get isBusy(): boolean {
    return this.turn !== undefined || this.questions.size > 0;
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
    return this.facts.listRemotes();
  }

  /** Whether an own leaf has come that does not count until a merge has compared it with a back end's copy. */
  get awaitsMerge(): boolean {
    return this.rollup.awaitsMerge;
  }

  /** A glance, which may fall in the middle of a pass. */
  get summary(): TopologySummary {
    return summaryOf(this.views);
  }

  /** The fields that it reads from a stream's results. */
  fieldsOf(stream: string): string[] {
    return this.facts.fieldsOf(stream);
  }

  /** Throws a Rejection, having changed nothing. */
  take(stream: string, result: StreamResult, nowMs: number, steadyMs: number): void {
    this.facts.take(stream, result, { nowMs, steadyMs });
  }

  remove(rows: readonly RowName[]): void {
    rows.forEach((row) => this.facts.remove(row));
  }

  receive(merged: Merged): void {
    this.rollup.receive(merged);
  }

  /** Takes over the rows of the topology that this edit replaces. Every KPI is computed anew from them. */
  adopt(previous: Topology): void {
    this.facts.adopt(previous.facts);
  }

  /** Does about `budget` leaves' worth of what is due, and no more than one pass. True if work remains. */
  settle(nowMs: number, budget: number): boolean {
    if (this.dueAtMs <= nowMs) {
      this.turn ??= this.nextTurn(nowMs);
    }
    for (let left = budget; this.turn && left > 0;) {
      const step = this.turn.next();
      this.turn = step.done ? undefined : this.turn;
      left -= step.value ?? 0;
    }
    return this.dueAtMs <= nowMs;
  }

  /** Runs a reader as part of `settle`, on a rollup that holds all that was taken before, and that holds still. */
  ask<Outcome>(read: (views: Views) => Work<Outcome>): Promise<Outcome> {
    return this.failure
      ? Promise.reject(this.failure)
      : new Promise((resolve, reject) => this.questions.add({ read, resolve, reject }));
  }

  /** Gives up computing for good, so that no reader waits in vain, or sees half a pass. Rows are still taken. */
  abandon(reason: Error): void {
    this.failure = reason;
    this.turn = undefined;
    this.questions.forEach(({ reject }) => reject(reason));
    this.questions.clear();
  }

  /** Every node, from the top down. It must be settled. */
  *nodes(): Iterable<Fields> {
    const { views } = this;
    for (const level of this.plan.levels.toReversed()) {
      const members = [...views.membersOf(level)].sort((one, other) => compareValues(one.key, other.key));
      for (const member of members) {
        yield { topology: this.definition.name, ...views.viewOf(member) } as Fields;
      }
    }
  }

  takeEntries(): Entry[] {
    return this.facts.takeChanges();
  }

  entries(): Iterator<Entry> {
    return this.facts.entries();
  }

  restore(id: EntryId, state: Stored): void {
    this.facts.restore(id, state);
  }

  private *nextTurn(nowMs: number): Work {
    const questions = [...this.questions];
    yield* this.rollup.pass(nowMs);
    for (const question of questions) {
      try {
        question.resolve(yield* question.read(this.views));
      } catch (error) {
        question.reject(error);
      }
      this.questions.delete(question);
    }
  }
}
