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

/** Asks for blocks of one of those ledgers. */
export interface BlockRequest {
  stateId: string;
  ledger: string;
  /** Their numbers, ascending; or a time, for all that may have an item in it. */
  blocks: readonly number[] | { fromMs: number; toMs: number };
  /** Gets them oldest first. */
  take(content: Stored, last: number): void;
}

/** Work that needs something from the store. The core does no I/O, so whoever runs it fulfils each request. */
export type Loading<Result = void> = Generator<BlockRequest, Result, void>;

/** Asks for nothing, so that long work which needs no more blocks can still be paused. */
export function chanceToPause(stateId: string): BlockRequest {
  return { stateId, ledger: '', blocks: [], take: () => undefined };
}

/** Work that has waited for an archive. It must be settled in the commit that brought it. */
export interface ArchiveBacklog {
  readonly isSettled: boolean;
  settle(): Loading;
}
