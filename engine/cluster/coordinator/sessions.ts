import type { TouchedSessions } from '../../model/api/activity';
import { OUTCOME_UNKNOWN, Problem } from '../../model/api/problem';
import type {
  ActionPreview,
  Affected,
  AggregatorSummary,
  JobAnswer,
  SessionActionRequest,
  SessionView,
} from '../../model/api/sessions';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { readLedger } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import { pathTo } from '../../plan/stages';
import { type JobPlan, actionsOver, filtersOf } from '../../services/actions/actions';
import { type AggregatorAddress, type Sessions, aggregatorAt, sessionsOf } from '../../services/actions/sessions';
import { deletionOf, namedBy, recordUndo } from '../../services/actions/trash';
import type { Aggregator } from '../../sessions/aggregator';
import { type ListRequest, type Listing, joinListings } from '../../sessions/listing';
import { numberOf } from '../../sessions/selection';
import { summaryOf } from '../../sessions/views';
import type { Stage } from '../../streams/stream';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Censuses } from '../censuses';
import type { Member } from '../member';
import { MAX_SPACES, missingProblem, poolOf } from '../partitions';
import type { Peers } from '../peers';
import { until } from '../waiting';

import type { Operations, OperationStep } from './operations';

export interface CoordinatorParts {
  member: Member;
  runtime: Runtime;
  censuses: Censuses;
  peers: Peers;
  operations: Operations;
}

/** The open sessions of all partitions. Only those partitions are asked that have any of the aggregator's. */
export class SpreadSessions implements Sessions {
  readonly act: Sessions['act'];
  readonly endBackfill: Sessions['endBackfill'];
  /** Home has none itself, so this only refuses what is wrong with a request, and answers as for no sessions. */
  private readonly own: Sessions;

  constructor(private readonly parts: CoordinatorParts) {
    this.own = sessionsOf(parts.runtime);
    ({ act: this.act, endBackfill: this.endBackfill } = actionsOver(async ({ org, solution }, plan) => {
      const hosted = await this.hosted(org, solution);
      return this.operate(hosted, plan(hosted.solution, parts.member.clock.nowMs()));
    }));
  }

  async aggregators(org: number, name: string): Promise<AggregatorSummary[]> {
    const { directory, partitions } = this.parts.member;
    const { solution } = await this.hosted(org, name);
    return solution.aggregators.map((aggregator) => {
      const { collection } = solution.stages.get(aggregator.stateId) as Stage;
      const missing = poolOf(collection, partitions).partitions.filter(directory.isMissing);
      const waiting = directory.waitingFor(({ target }) => target === aggregator.stateId);
      return {
        ...summaryOf(aggregator, this.parts.censuses.of(aggregator.stateId)),
        cluster: { collection, partitions, missing, waiting },
      };
    });
  }

  async list(place: AggregatorAddress, request: ListRequest): Promise<Listing<SessionView>> {
    await this.own.list(place, request);
    const holders = this.holdersOf([await aggregatorAt(this.parts.runtime, place)]);
    return joinListings(await this.parts.peers.askAll(holders, 'list', place, request), request);
  }

  async one(place: AggregatorAddress, id: string): Promise<SessionView> {
    const [view] = await this.parts.peers.askAll(await this.holderOf(place, id), 'one', place, id);
    return view ?? this.own.one(place, id);
  }

  async events(place: AggregatorAddress, id: string, from: number, to: number): Promise<Fields[]> {
    const [events] = await this.parts.peers.askAll(await this.holderOf(place, id), 'events', place, id, from, to);
    return events ?? this.own.events(place, id, from, to);
  }

  async preview(org: number, name: string, request: SessionActionRequest): Promise<ActionPreview> {
    const holders = this.holdersOf(filtersOf((await this.hosted(org, name)).solution, request).keys());
    const previews = await this.parts.peers.askAll(holders, 'preview', org, name, request);
    const sumOf = (key: keyof ActionPreview): number => previews.reduce((sum, preview) => sum + preview[key], 0);
    return { sessions: sumOf('sessions'), events: sumOf('events'), closingEarly: sumOf('closingEarly') };
  }

  /** If it is cut short, asking again brings back the rest. */
  async undo(actor: Actor, name: string, activity: number): Promise<Affected> {
    const { runtime, peers } = this.parts;
    const hosted = await this.hosted(actor.org, name);
    const scope = scopeOf(hosted);
    const deletion = await runtime.run((transaction) => deletionOf(transaction, hosted, activity), {
      scope,
      alone: true,
    });
    const { trash } = deletion;
    const aggregators: TouchedSessions[] = [];
    for await (const { content } of readLedger<string>(runtime.context.store, hosted, trash)) {
      for (const { stream, function: functionName, replies = [] } of parseJson(content) as unknown as OperationStep[]) {
        const restored = await Promise.all(
          replies
            .filter(({ answer }) => answer.affected > 0)
            .map(({ partition, answer }) => peers.askAll([partition], 'undo', actor, name, answer.activity))
        );
        aggregators.push({
          stream,
          function: functionName,
          sessions: restored.flat().reduce((sum, count) => sum + count, 0),
          ...namedBy(deletion, stream, functionName),
        });
      }
    }
    return runtime.run(
      (transaction) => recordUndo(transaction, transaction.state.hosted(actor.org, name), actor, trash, aggregators),
      { scope }
    );
  }

  private hosted(org: number, name: string): Promise<Hosted> {
    return this.parts.runtime.hosted(org, name);
  }

  private holdersOf(aggregators: Iterable<Aggregator>): string[] {
    return [...new Set([...aggregators].flatMap(({ stateId }) => this.parts.censuses.of(stateId).holders))];
  }

  /** A session's number ends in that of its partition's space. */
  private async holderOf(place: AggregatorAddress, id: string): Promise<string[]> {
    const aggregator = await aggregatorAt(this.parts.runtime, place);
    const space = (numberOf(aggregator, id) ?? 0) % MAX_SPACES;
    return this.holdersOf([aggregator]).filter(
      (partition) => this.parts.member.directory.spaceOf(partition)?.id === space
    );
  }

  private async operate(hosted: Hosted, { job, filters }: JobPlan): Promise<JobAnswer> {
    const { solution, record } = hosted;
    const { directory } = this.parts.member;
    const chosen = solution.aggregators.filter((aggregator) => filters.has(aggregator));
    const targets = new Set(chosen.flatMap(({ stateId }) => pathTo(solution.stages.get(stateId) as Stage)));
    const missing = (): string[] => {
      const awaited = directory.backlogs
        .filter(({ target }) => targets.has(target))
        .map(({ destination }) => destination);
      return [...this.holdersOf(chosen), ...awaited].filter(directory.isMissing);
    };
    if (missing().length > 0) {
      throw missingProblem(missing(), 'Nothing was done. Try again.');
    }

    const turns = chosen.map((aggregator) => {
      const { stateId, setup } = aggregator;
      return {
        owner: stateId,
        stream: setup.stream.name,
        function: setup.name,
        filters: filters.get(aggregator) ?? [],
      };
    });
    const { done } = await this.parts.operations.start({ solution: record.uid, job, turns });
    const ended = new AbortController();
    void done.then(() => ended.abort());
    if (await until(() => missing().length > 0, ended.signal)) {
      throw missingProblem(missing(), 'The action has begun, and goes on when an engine takes over.', OUTCOME_UNKNOWN);
    }
    const answer = await done;
    if (!answer) {
      throw new Problem(503, "The cluster's home is moving. The action has begun, and goes on there.", OUTCOME_UNKNOWN);
    }
    return answer;
  }
}
