import { randomUUID } from 'node:crypto';

import type { JobAnswer, SessionName } from '../../model/api/sessions';
import type { Hosted } from '../../partition/hosted';
import { ACTIVITY_LEDGER, trashLedger } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { pathTo } from '../../plan/stages';
import { recordAction } from '../../services/actions/actions';
import { sessionsIn } from '../../services/actions/activity';
import { touchedSessions } from '../../services/actions/touched';
import { type SessionFilter, sessionTest } from '../../sessions/selection';
import type { JobRequest } from '../../solution/agenda';
import { decode, encode } from '../../store/encoding';
import type { Stage } from '../../streams/stream';
import { parseJson, stringifyJson } from '../../values/json';
import type { Censuses } from '../censuses';
import { type Order, type Reply, type WaitingMessage, drain, messagesFor, removeMessages } from '../exchange/messages';
import type { Post } from '../exchange/post';
import { hostedByUid } from '../exchange/unpack';
import { targetsOf } from '../stages';
import { until } from '../waiting';

const RECORD_KIND = 'operation';

/** One aggregator's part in an operation. */
export interface OperationStep {
  owner: string;
  stream: string;
  function: string;
  filters: SessionFilter[];
  /** How many partitions have been given the order. */
  ordered?: number;
  replies?: Reply[];
}

/** An action on sessions, or the end of a backfill, over all partitions. */
export interface Operation {
  /** Where the partitions send their replies. */
  ticket: string;
  solution: string;
  job: JobRequest;
  /** In stream order. */
  turns: OperationStep[];
}

function affectedIn({ replies = [] }: OperationStep): number {
  return replies.reduce((sum, { answer }) => sum + answer.affected, 0);
}

function namedIn({ replies = [] }: OperationStep): SessionName[] {
  return replies.flatMap(({ answer }) => parseJson(answer.named ?? '[]') as unknown as SessionName[]);
}

/** The aggregator may have been edited since, while it had no sessions. */
function fits(stage: Stage | undefined, { filters }: OperationStep): boolean {
  const aggregator = stage?.step.aggregator;
  try {
    return aggregator !== undefined && filters.every((filter) => sessionTest(aggregator, filter));
  } catch {
    return false;
  }
}

/**
 * Carries operations out, one aggregator after the other. An aggregator has its turn only once everything before it
 * has reached it. Orders and replies are messages, and each step is committed, so the next home goes on from there.
 */
export class Operations {
  /** `signal` is aborted when home closes. `fail` closes it. */
  constructor(
    private readonly runtime: Runtime,
    private readonly post: Post,
    private readonly censuses: Censuses,
    private readonly signal: AbortSignal,
    private readonly fail: (cause: string) => void
  ) {}

  async resume(): Promise<void> {
    for (const stored of await this.runtime.context.store.records(RECORD_KIND)) {
      void this.carryOut(parseJson(decode(stored)) as unknown as Operation);
    }
  }

  /** Resolves once it is stored. `done` gives nothing if home closes first. */
  async start(plan: Omit<Operation, 'ticket'>): Promise<{ done: Promise<JobAnswer | undefined> }> {
    const operation = { ...plan, ticket: `operation ${randomUUID()}` };
    await this.runtime.run((transaction) => this.save(transaction, operation));
    return { done: this.carryOut(operation) };
  }

  private async carryOut(operation: Operation): Promise<JobAnswer | undefined> {
    const { database, directory } = this.post.member;
    try {
      for (const turn of operation.turns.filter(({ replies }) => !replies)) {
        if (turn.ordered === undefined) {
          await this.order(operation, turn);
        }
        await this.collect(operation, turn);
      }
      // So that the results can be read once the answer has come.
      const hosted = await this.hostedOf(operation);
      await drain(database.sql, hosted ? targetsOf(hosted.solution) : [], this.signal, () => directory.served);
      return await this.runtime.run((transaction) => this.finish(transaction, operation));
    } catch (error) {
      this.fail((error as Error).message);
      return undefined;
    }
  }

  private async hostedOf({ solution }: Operation): Promise<Hosted | undefined> {
    return hostedByUid({ state: await this.runtime.state() }, solution);
  }

  private async order(operation: Operation, turn: OperationStep): Promise<void> {
    const stageIn = (hosted: Hosted | undefined): Stage | undefined => hosted && hosted.solution.stages.get(turn.owner);
    const stage = stageIn(await this.hostedOf(operation));
    await drain(this.post.member.database.sql, stage ? pathTo(stage) : [], this.signal);
    this.signal.throwIfAborted();
    await this.censuses.refresh();

    // Home alone knows the whole answer.
    const order: Order = { ...operation.job, receipt: undefined, ticket: operation.ticket, filters: turn.filters };
    await this.runtime.run((transaction) => {
      const hosted = hostedByUid(transaction, operation.solution);
      const holders = fits(stageIn(hosted), turn) ? this.censuses.of(turn.owner).holders : [];
      // It counts as an event, so that no edit takes its aggregator away before it arrives.
      for (const destination of holders) {
        const address = { destination, target: turn.owner, events: 1 };
        this.post.send(transaction, hosted as Hosted, address, { kind: 'order', order: stringifyJson(order) });
      }
      turn.ordered = holders.length;
      this.save(transaction, operation);
    });
  }

  private async collect(operation: Operation, turn: OperationStep): Promise<void> {
    const { ticket } = operation;
    let messages: WaitingMessage[] = [];
    await until(async () => {
      ({ messages } = await messagesFor(this.post.member.database.sql, ticket));
      return messages.length === turn.ordered || !(await this.hostedOf(operation));
    }, this.signal);
    this.signal.throwIfAborted();

    await this.runtime.run((transaction) => {
      turn.replies = messages.map(({ content }) => decode<Reply>(content));
      this.post.also(transaction, (sql) => removeMessages(sql, ticket, messages));
      this.save(transaction, operation);
    });
  }

  private finish(transaction: Transaction, { ticket, solution, job, turns }: Operation): JobAnswer {
    transaction.write({ type: 'dropRecord', kind: RECORD_KIND, id: ticket });
    const hosted = hostedByUid(transaction, solution);
    const aggregators = turns.map((turn) => touchedSessions(hosted?.solution, turn, affectedIn(turn), namedIn(turn)));
    // The partitions keep what was deleted. Home's trash only says where.
    const trash = (hosted?.ledgerEnd(ACTIVITY_LEDGER) ?? 0) + 1;
    if (hosted && job.action === 'delete' && sessionsIn(aggregators) > 0) {
      transaction.append(hosted, trashLedger(trash), stringifyJson(turns));
    }
    const isCutShort = turns.some(({ replies = [] }) => replies.some(({ answer }) => answer.isCutShort));
    return recordAction(transaction, hosted, job, { aggregators, trash, isCutShort });
  }

  private save(transaction: Transaction, operation: Operation): void {
    transaction.write({
      type: 'putRecord',
      kind: RECORD_KIND,
      id: operation.ticket,
      content: encode(stringifyJson(operation)),
    });
  }
}
