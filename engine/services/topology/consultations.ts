import { LOOP_DETECTED, type LeafQuestions, type PartialAnswer, type PartialRequest } from '../../model/api/partials';
import { Problem } from '../../model/api/problem';
import type { RemoteDefinition } from '../../model/definition/topology';
import { refusalOf } from '../../partition/commits/refusals';
import { readAnswer, UnusableAnswer, wantedLevels, type Answer } from '../../topology/merge/answer';
import type { Fingerprints } from '../../topology/merge/fingerprints';
import type { TopologyPlan } from '../../topology/plan/plan';

import { inSlices } from './slices';

export type AskRemote = (
  remote: RemoteDefinition,
  request: PartialRequest & { timeoutMs: number }
) => Promise<PartialAnswer>;

export type Outcome = { remote: RemoteDefinition } & (
  { answer: Answer; sources: readonly string[] } | { error: unknown }
);

export interface Inquiry {
  /** The front ends that wait for the answer, besides this one. */
  via: readonly string[];
  timeoutMs: number;
  /** Nothing if leaves are not compared. */
  leaves?: LeafQuestions | undefined;
}

/** Puts one question to one back end, and keeps its rosters so that it sends each fingerprint once. */
export class Consultations {
  private readonly rostersByRemote = new Map<string, readonly Fingerprints[]>();

  constructor(
    private readonly plan: TopologyPlan,
    /** Names this topology among all engines. */
    private readonly identity: string,
    private readonly askRemote: AskRemote
  ) {}

  rostersOf({ name }: RemoteDefinition): readonly Fingerprints[] {
    return this.rostersByRemote.get(name) ?? [];
  }

  keepOnly(remotes: readonly RemoteDefinition[]): void {
    for (const name of this.rostersByRemote.keys()) {
      if (!remotes.some((remote) => remote.name === name)) {
        this.rostersByRemote.delete(name);
      }
    }
  }

  async consult(remote: RemoteDefinition, { via, timeoutMs, leaves }: Inquiry): Promise<Outcome> {
    const { plan } = this;
    const rosters = this.rostersOf(remote);
    try {
      const given = await this.askRemote(remote, {
        levels: wantedLevels(plan).map(({ name }) => name),
        kpis: plan.kpis.overLeaves.map(({ name }) => name),
        via: [...via, this.identity],
        timeoutMs,
        leaves: leaves && { ...leaves, known: Object.fromEntries(rosters.map(({ id, length }) => [id, length])) },
      });
      const answer = await inSlices(readAnswer(plan, remote.name, given, leaves && rosters));
      if (leaves) {
        const answered = answer.rosters.map(({ fingerprints }) => fingerprints);
        this.rostersByRemote.set(remote.name, answered);
      }
      return { remote, answer, sources: given.sources };
    } catch (error) {
      return { remote, error: refusalOf(error) ?? error };
    }
  }

  /** Throws if the merge leads back to a front end that waits. Fails a back end that leads to another's topologies. */
  checkRoutes(outcomes: readonly Outcome[], via: readonly string[]): Outcome[] {
    const givers = new Map([[this.identity, 'this front end']]);
    return outcomes.map((outcome) => {
      if ('error' in outcome) {
        if (via.length > 0 && outcome.error instanceof Problem && outcome.error.status === LOOP_DETECTED) {
          throw outcome.error;
        }
        return outcome;
      }
      const { remote, sources } = outcome;
      const rival = sources.map((source) => givers.get(source)).find((giver) => giver !== undefined);
      if (rival !== undefined) {
        return {
          remote,
          error: new UnusableAnswer(`it leads to a back end that ${rival} has too; list that one once`),
        };
      }
      sources.forEach((source) => givers.set(source, `"${remote.name}"`));
      return outcome;
    });
  }
}
