import { EngineUnreachable } from '../../client/connection';
import { Problem } from '../../model/api/problem';
import type { RemoteStatus } from '../../model/api/topologies';
import type { MergeDefinition, RemoteDefinition } from '../../model/definition/topology';
import { durationMs, SECOND_MS } from '../../model/duration';
import type { Context } from '../../partition/context';
import { UnusableAnswer } from '../../topology/merge/answer';
import type { Round } from '../../topology/merge/back-ends';
import type { Topology } from '../../topology/topology';

import { Comparison, type Gathered, type SurveyOwn } from './comparison';
import { Consultations, type AskRemote, type Inquiry, type Outcome } from './consultations';
import { dueWithin } from './due';

const MAX_ERROR_LENGTH = 500;

/** How soon after a merge the next may begin for the sake of an own leaf that waits to be compared. */
const LEAST_INTERVAL_MS = SECOND_MS;

export interface MergerSetup {
  /** Names this topology among all engines. */
  identity: string;
  askRemote: AskRemote;
  surveyOwn: SurveyOwn;
  context: Context;
}

/** Asks a front end's back ends, and keeps what became of each. */
export class Merger {
  /** The topologies whose leaves the last merge holds. */
  sources: readonly string[] = [];
  /** How many merges are under way. */
  running = 0;
  private readonly statusByName = new Map<string, RemoteStatus>();
  private asked: readonly RemoteDefinition[] | undefined;
  private askedAtMs = -Infinity;
  private started = 0;
  private applied = 0;
  private readonly context: Context;
  private readonly consultations: Consultations;
  private readonly comparison: Comparison;

  constructor(
    private readonly topology: Topology,
    readonly settings: MergeDefinition,
    { identity, askRemote, surveyOwn, context }: MergerSetup
  ) {
    this.context = context;
    this.consultations = new Consultations(topology.plan, identity, askRemote);
    this.comparison = new Comparison(this.consultations, surveyOwn, settings.allowPartial);
  }

  /** A change of the list of back ends does not wait for the interval. */
  get dueMs(): number {
    if (this.running > 0) {
      return Infinity;
    }
    const waitMs = this.topology.awaitsMerge ? LEAST_INTERVAL_MS : durationMs(this.settings.interval);
    return this.asked === this.topology.remotes
      ? dueWithin(this.context.clock, this.askedAtMs + waitMs, waitMs)
      : -Infinity;
  }

  get statuses(): RemoteStatus[] {
    return this.topology.remotes.map((remote) => this.statusOf(remote));
  }

  /** `via` are the front ends that wait for this merge. If it leads back to one of them, it throws and changes nothing. */
  async merge(via: readonly string[] = []): Promise<void> {
    const { remotes } = this.topology;
    const inquiry = { via, timeoutMs: durationMs(this.settings.timeout) };
    const askedAtMs = this.context.clock.nowMs();
    const number = ++this.started;
    this.running += 1;
    try {
      const gathered = this.settings.mergeResult
        ? await this.comparison.gather(remotes, inquiry)
        : { outcomes: await this.askAll(remotes, inquiry) };
      if (number > this.applied) {
        this.applied = number;
        this.asked = remotes;
        this.askedAtMs = askedAtMs;
        this.consultations.keepOnly(remotes);
        this.apply(gathered, askedAtMs);
      }
    } finally {
      this.running -= 1;
    }
  }

  /** Passes on the questions of a front end that chooses among copies itself. The answers are for it alone. */
  async relay(inquiry: Inquiry): Promise<{ round: Round; sources: string[] }> {
    const timeoutMs = Math.ceil(Math.min(inquiry.timeoutMs, durationMs(this.settings.timeout)));
    this.running += 1;
    try {
      const outcomes = await this.askAll(this.topology.remotes, { ...inquiry, timeoutMs });
      return { round: roundOf(outcomes), sources: sourcesOf(outcomes) };
    } finally {
      this.running -= 1;
    }
  }

  private async askAll(remotes: readonly RemoteDefinition[], inquiry: Inquiry): Promise<Outcome[]> {
    const outcomes = await Promise.all(remotes.map((remote) => this.consultations.consult(remote, inquiry)));
    return this.consultations.checkRoutes(outcomes, inquiry.via);
  }

  private apply({ outcomes, own }: Gathered, askedAtMs: number): void {
    const statuses = outcomes.map((outcome): RemoteStatus => {
      const before = { ...this.statusOf(outcome.remote), askedAt: new Date(askedAtMs).toISOString() };
      if ('error' in outcome) {
        return this.failed(before, outcome.error);
      }
      const { leaves, rosters } = outcome.answer;
      const superseded = rosters.flatMap(({ copies }) => copies.filter(([, , , , isCounted]) => !isCounted)).length;
      const answeredAt = new Date(this.context.clock.nowMs()).toISOString();
      return { ...before, state: 'ok', error: null, answeredAt, leaves, superseded };
    });
    this.statusByName.clear();
    statuses.forEach((status) => this.statusByName.set(status.name, status));
    this.sources = sourcesOf(outcomes);
    this.topology.receive({ round: roundOf(outcomes), own });
  }

  private failed(before: RemoteStatus, cause: unknown): RemoteStatus {
    const { name } = before;
    const isExplained = cause instanceof Problem || cause instanceof UnusableAnswer;
    const reason = isExplained ? cause.message.slice(0, MAX_ERROR_LENGTH) : 'Its answer could not be read';
    const isSilent = cause instanceof EngineUnreachable || (cause instanceof Problem && cause.status === 503);
    const error = cause instanceof UnusableAnswer ? `The back end "${name}" is refused: ${reason}` : reason;
    if (error !== before.error) {
      const facts = { topology: this.topology.definition.name, remote: name, ...(isExplained ? {} : { err: cause }) };
      this.context.log.warn(facts, `A back end is missing from a merge: ${error}`);
    }
    return { ...before, state: isSilent ? 'silent' : 'refused', error };
  }

  private statusOf({ name, url }: RemoteDefinition): RemoteStatus {
    const unasked = {
      name,
      state: 'waiting',
      error: null,
      askedAt: null,
      answeredAt: null,
      leaves: null,
      superseded: null,
    } as const;
    return { ...(this.statusByName.get(name) ?? unasked), url: url ?? null };
  }
}

function roundOf(outcomes: readonly Outcome[]): Round {
  return new Map(outcomes.map((outcome) => [outcome.remote.name, 'answer' in outcome ? outcome.answer : undefined]));
}

function sourcesOf(outcomes: readonly Outcome[]): string[] {
  return outcomes.flatMap((outcome) => ('sources' in outcome ? outcome.sources : []));
}
