import { Problem } from '../model/api/problem';
import { SECOND_MS } from '../model/duration';
import { admitEvents } from '../partition/memory/admission';
import { Runtime } from '../partition/runtime';
import type { Share } from '../partition/share';
import { type BackgroundTask, every } from '../partition/tasks/background-task';
import type { Transaction } from '../partition/transaction';
import { releasingTask, upkeepTasks } from '../services/background-tasks';
import { upgradeSolutions } from '../services/upgrade/upgrade';
import type { SpaceClaim } from '../store/postgres/space';
import type { Stream } from '../streams/stream';

import { FollowerStore } from './catalogue';
import { CensusTaker } from './censuses';
import { WorkerDispatch } from './exchange/dispatch';
import { Inbox } from './exchange/inbox';
import { Post } from './exchange/post';
import type { Member, Running } from './member';
import { COORDINATOR, MAX_SPACES } from './partitions';
import { dutiesOf } from './upgrade';

/** The time that an event may take from its arrival to its message's commit, and by which the engines' clocks may differ. */
const TRANSIT_MS = SECOND_MS;

function shareOf(partition: string, space: number, post: Post): Share<Transaction> {
  const censusTaker = new CensusTaker(partition, post);
  return {
    prepare({ solution }) {
      for (const { table } of solution.aggregators) {
        table.ids.step = MAX_SPACES;
        table.ids.last ||= space;
      }
    },
    outboxOf: (transaction, hosted) => new WorkerDispatch(transaction, hosted, post),
    commit(transactions, writes) {
      transactions.forEach((transaction) => censusTaker.addTo(transaction));
      return post.commit(transactions, writes);
    },
  };
}

/** A partition of a collection: its share of the open sessions and seen ids of every solution. */
export class Worker implements Running {
  /** Why it has no room for a solution's events, by the solution's uid. */
  refusals: Record<string, string> = {};
  private readonly inbox: Inbox;
  /** When the inputs of each stream were last known to be behind, by the stream's state id. */
  private readonly behindAtMs = new Map<string, number>();

  private constructor(
    partition: string,
    readonly runtime: Runtime,
    readonly claim: SpaceClaim,
    private readonly post: Post
  ) {
    this.inbox = new Inbox(partition, runtime, post, () => this.catchUp());
  }

  static async open(member: Member, partition: string, claim: SpaceClaim): Promise<Worker> {
    const store = new FollowerStore(claim, member.catalogue, ['table']);
    const post = new Post(member, store);
    const share = shareOf(partition, claim.id, post);
    const runtime = await Runtime.open({ ...member, store, share }, member.catalogue.coordinator);
    const worker = new Worker(partition, runtime, claim, post);
    try {
      // First, since it must be by the definition that the results were stored under.
      await upgradeSolutions(runtime, dutiesOf(member, partition));
      await worker.catchUp();
    } catch (error) {
      await worker.close();
      throw error;
    }
    runtime.addTasks(
      every(SECOND_MS, (transaction) => worker.awaitInputs(transaction)),
      worker.releasing(),
      every(SECOND_MS, (transaction) => worker.checkRoom(transaction)),
      ...upkeepTasks(runtime)
    );
    worker.inbox.start();
    return worker;
  }

  async catchUp(): Promise<void> {
    await this.post.member.catalogue.refresh();
    await this.post.member.catalogue.applyTo(this.runtime);
  }

  notice(content: Buffer | undefined): void {
    this.inbox.notice(content);
  }

  async close(): Promise<void> {
    await Promise.all([this.inbox.close(), this.runtime.close()]);
  }

  /** Its clock stays behind its inbox, so that no session times out while an event for it is still on the way. */
  private releasing(): BackgroundTask {
    return releasingTask(this.runtime, {
      horizonMs: () => this.inbox.readUpToMs - TRANSIT_MS,
      onJobDone: (transaction, hosted, { ticket }, answer) => {
        if (ticket !== undefined) {
          const reply = { kind: 'reply', partition: this.inbox.partition, answer } as const;
          this.post.send(transaction, hosted, { destination: ticket, target: '', events: 0 }, reply);
        }
      },
    });
  }

  /** Connectors run at home, so they are behind while it is away, and then until it says otherwise. */
  private awaitInputs({ state, nowMs }: Transaction): void {
    const { directory } = this.post.member;
    const isBehind = ({ definition, record: { stateId } }: Stream): boolean => {
      if ((definition.inputs.length > 0 && directory.isMissing(COORDINATOR)) || directory.awaitsInput(stateId)) {
        this.behindAtMs.set(stateId, nowMs);
      }
      return (this.behindAtMs.get(stateId) ?? -Infinity) > this.inbox.readUpToMs - TRANSIT_MS;
    };
    for (const { solution } of state.solutions.values()) {
      solution.awaitInputs([...solution.streams.values()].filter(isBehind).map(({ name }) => name));
    }
  }

  /** Messages are never refused, since flushing has to get through. New input is, where it enters. */
  private async checkRoom(transaction: Transaction): Promise<void> {
    const refusals: Record<string, string> = {};
    for (const hosted of transaction.solutions) {
      await admitEvents(transaction, hosted).catch((error: unknown) => {
        if (error instanceof Problem) {
          refusals[hosted.record.uid] = error.message;
        }
      });
    }
    this.refusals = refusals;
  }
}
