import { EngineUnreachable } from '../../client/connection';
import { readAnswer, UnusableAnswer, wantedLevels, type Answer } from '../../core/topology/answer';
import type { Topology } from '../../core/topology/topology';
import { LOOP_DETECTED, type PartialAnswer, type PartialRequest } from '../../model/api/partials';
import { Problem } from '../../model/api/problem';
import type { RemoteStatus } from '../../model/api/topologies';
import type { MergeDefinition, RemoteDefinition } from '../../model/definition/topology';
import { durationMs } from '../../model/duration';
import type { Context } from '../context';

import { dueWithin } from './due';
import { inSlices } from './slices';

const MAX_ERROR_LENGTH = 500;

export type AskRemote = (
  remote: RemoteDefinition,
  request: PartialRequest & { timeoutMs: number }
) => Promise<PartialAnswer>;

type Outcome = { remote: RemoteDefinition } & ({ answer: Answer; sources: readonly string[] } | { error: unknown });

/** Asks a front end's back ends, and keeps what became of each. */
export class Merger {
  /** The topologies whose leaves the last merge holds. */
  sources: readonly string[] = [];
  /** How many merges are under way. */
  running = 0;
  private readonly statusByName = new Map<string, RemoteStatus>();
  private asked: readonly RemoteDefinition[] | undefined;
  private nextMs = -Infinity;
  private started = 0;
  private applied = 0;

  constructor(
    private readonly topology: Topology,
    private readonly settings: MergeDefinition,
    /** Names this topology among all engines. */
    private readonly identity: string,
    private readonly askRemote: AskRemote,
    private readonly context: Context
  ) {}

  /** A change of the list of back ends does not wait for the interval. */
  get dueMs(): number {
    if (this.running > 0) {
      return Infinity;
    }
    return this.asked === this.topology.remotes
      ? dueWithin(this.context.clock, this.nextMs, durationMs(this.settings.interval))
      : -Infinity;
  }

  get statuses(): RemoteStatus[] {
    return this.topology.remotes.map((remote) => this.statusOf(remote));
  }

  /** `via` are the front ends that wait for this merge. If it leads back to one of them, it throws and changes nothing. */
  async merge(via: readonly string[] = []): Promise<void> {
    const { remotes } = this.topology;
    const askedAtMs = this.context.clock.nowMs();
    const number = ++this.started;
    this.running += 1;
    try {
      const outcomes = await Promise.all(remotes.map((remote) => this.consult(remote, via)));
      const looped = outcomes.find((outcome) => 'error' in outcome && isLoop(outcome.error));
      if (via.length > 0 && looped && 'error' in looped) {
        throw looped.error;
      }
      if (number > this.applied) {
        this.applied = number;
        this.asked = remotes;
        this.nextMs = askedAtMs + durationMs(this.settings.interval);
        this.apply(outcomes, askedAtMs);
      }
    } finally {
      this.running -= 1;
    }
  }

  private async consult(remote: RemoteDefinition, via: readonly string[]): Promise<Outcome> {
    const { plan } = this.topology;
    try {
      const given = await this.askRemote(remote, {
        levels: wantedLevels(plan).map(({ name }) => name),
        kpis: plan.kpis.overLeaves.map(({ name }) => name),
        via: [...via, this.identity],
        timeoutMs: durationMs(this.settings.timeout),
      });
      return { remote, answer: await inSlices(readAnswer(plan, remote.name, given)), sources: given.sources };
    } catch (error) {
      return { remote, error };
    }
  }

  private apply(outcomes: readonly Outcome[], askedAtMs: number): void {
    const round = new Map<string, Answer | undefined>();
    const givers = new Map([[this.identity, 'this front end']]);
    const statuses = outcomes.map((outcome): RemoteStatus => {
      const { remote } = outcome;
      const before = { ...this.statusOf(remote), askedAt: new Date(askedAtMs).toISOString() };
      round.set(remote.name, undefined);
      if ('error' in outcome) {
        return this.failed(before, outcome.error);
      }
      const rival = outcome.sources.map((source) => givers.get(source)).find((giver) => giver !== undefined);
      if (rival !== undefined) {
        return this.failed(
          before,
          new UnusableAnswer(`it gives leaves that ${rival} has too, which would count twice`)
        );
      }
      outcome.sources.forEach((source) => givers.set(source, `"${remote.name}"`));
      round.set(remote.name, outcome.answer);
      const answeredAt = new Date(this.context.clock.nowMs()).toISOString();
      return { ...before, state: 'ok', error: null, answeredAt, leaves: outcome.answer.leaves };
    });
    this.statusByName.clear();
    statuses.forEach((status) => this.statusByName.set(status.name, status));
    this.sources = [...givers.keys()].slice(1);
    this.topology.receive(round);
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
    const unasked = { name, state: 'waiting', error: null, askedAt: null, answeredAt: null, leaves: null } as const;
    return { ...(this.statusByName.get(name) ?? unasked), url: url ?? null };
  }
}

function isLoop(error: unknown): boolean {
  return error instanceof Problem && error.status === LOOP_DETECTED;
}
