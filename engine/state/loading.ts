import type { Stored } from '../values/stored';

/** A block in one of the ledgers that a journal has to itself. It holds the items up to the number `last`. */
export interface OwnBlock {
  ledger: string;
  last: number;
  count: number;
  fromMs: number;
  toMs: number;
  atMs: number;
  content: Stored;
}

/** Asks for the blocks that have an item numbered between `after` and `before`, and may have one in that time. */
export interface BlockRequest {
  stateId: string;
  ledger: string;
  after?: number;
  before?: number;
  fromMs?: number;
  toMs?: number;
  /** Gets them oldest first. */
  take(content: Stored, last: number): void;
}

/** Work that needs something from the store. The core does no I/O, so whoever runs it fulfils each request. */
export type Loading<Result = void> = Generator<BlockRequest, Result, void>;
