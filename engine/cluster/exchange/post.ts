import type { Hosted } from '../../partition/hosted';
import type { Transaction } from '../../partition/transaction';
import type { CommitStep, PostgresStore } from '../../store/postgres/postgres-store';
import type { Write } from '../../store/store';
import type { Member } from '../member';

import { type Uses, checkFences } from './fences';
import { type Address, type Content, type StoredMessage, addMessages, pack } from './messages';

interface Extras {
  messages: StoredMessage[];
  uses: Uses;
  steps: CommitStep[];
}

/** Commits a runtime's writes together with the messages that it sends and takes. */
export class Post {
  private readonly extras = new WeakMap<Transaction, Extras>();

  constructor(
    readonly member: Member,
    private readonly store: PostgresStore
  ) {}

  send(transaction: Transaction, hosted: Hosted, address: Omit<Address, 'solution'>, content: Content): void {
    this.extrasOf(transaction).messages.push(pack({ ...address, solution: hosted.record.uid }, content));
    if (address.events > 0) {
      this.use(transaction, hosted, address.target);
    }
  }

  /** The commit fails if an edit has retired the stage since the revision that is in force here. */
  use(transaction: Transaction, { record }: Hosted, stateId: string): void {
    this.extrasOf(transaction).uses.set(stateId, record.revision);
  }

  also(transaction: Transaction, step: CommitStep): void {
    this.extrasOf(transaction).steps.push(step);
  }

  async commit(transactions: readonly Transaction[], writes: readonly Write[]): Promise<boolean> {
    const extras = transactions.flatMap((transaction) => this.extras.get(transaction) ?? []);
    const [messages, steps] = [extras.flatMap((each) => each.messages), extras.flatMap((each) => each.steps)];
    const uses: Uses = new Map(extras.flatMap((each) => [...each.uses]));
    if (writes.length + messages.length + steps.length === 0) {
      return false;
    }
    await this.store.commit(writes, [
      (sql) => addMessages(sql, messages, this.member.clock.nowMs()),
      async (sql) => uses.size > 0 && checkFences(sql, uses),
      ...steps,
    ]);
    this.member.announce(messages);
    return true;
  }

  private extrasOf(transaction: Transaction): Extras {
    const extras = this.extras.get(transaction) ?? { messages: [], uses: new Map(), steps: [] };
    this.extras.set(transaction, extras);
    return extras;
  }
}
