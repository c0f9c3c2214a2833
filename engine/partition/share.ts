import type { Elsewhere } from '../query/view';
import type { Solution } from '../solution/solution';
import type { Write } from '../store/store';

import type { Hosted, Revision } from './hosted';
import type { Outbox } from './outbox';

/** What an edit's plan needs to know of the state that is kept elsewhere, by its state id. */
export interface Survey {
  /** The seen ids, or the groups, of a stage that holds no sessions. */
  keysOf(stateId: string): number;
  /** The edit puts it in another collection, where it starts empty. */
  moves(stateId: string): boolean;
}

/** Where a runtime that does only a share of the work differs from one that does it all. */
export interface Share<Transaction> {
  /** Sees each solution when it is loaded, made or edited. */
  prepare?(hosted: Hosted): void;
  outboxOf(transaction: Transaction, hosted: Hosted): Outbox;
  /** In place of the store's commit. Returns whether there was anything to write. */
  commit(transactions: readonly Transaction[], writes: readonly Write[]): Promise<boolean>;
  /** In place of the limits on sessions and seen ids. Throws a Problem if the solution may take no events. */
  admit?(hosted: Hosted): void;
  /** Also brings the counts of open sessions up to date. */
  survey?(current: Solution, next: Solution): Promise<Survey>;
  /** The last check before a solution is made, edited or deleted. Throws a Problem. */
  approve?(transaction: Transaction, current: Hosted | undefined, next: Revision | undefined): Promise<void>;
  elsewhere?(hosted: Hosted): Elsewhere;
}
