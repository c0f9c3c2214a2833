/** An append-only list of numbered items, such as a stream's results. */
export interface LedgerId {
  owner: string;
  name: string;
}

/** A block holds the items numbered from `last - count + 1` to `last`. */
export interface BlockHead {
  last: number;
  count: number;
  /** The earliest and the latest time of its items. */
  fromMs: number;
  toMs: number;
  /** When it was written. */
  atMs: number;
}

export interface Block extends BlockHead {
  content: Buffer;
}

export interface BlockQuery {
  /** Only blocks with an item numbered above `after`, and one numbered below `before`. */
  after?: number | undefined;
  before?: number | undefined;
  /** Only blocks that may hold an item with a time from `fromMs` to `toMs`, both included. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
  newestFirst?: boolean | undefined;
}

export interface LogRow {
  row: number;
  content: Buffer;
}

export interface StoredChunk {
  entry: string;
  content: Buffer;
}

/** The answer that a request with an idempotency key got. */
export interface Receipt {
  digest: string;
  answer: string;
  atMs: number;
}

export type Write =
  | { type: 'putRecord'; kind: string; id: string; content: Buffer }
  | { type: 'dropRecord'; kind: string; id: string }
  | ({ type: 'appendLog'; owner: string } & LogRow)
  | { type: 'trimLog'; owner: string; upToRow: number }
  | { type: 'dropChunks'; owner: string }
  | ({ type: 'putReceipt'; owner: string; key: string } & Receipt)
  | { type: 'dropReceipt'; owner: string; key: string }
  /** Receipts that live for different times have their stamps in different ranges. */
  | { type: 'trimReceipts'; fromMs?: number; upToMs: number }
  /** Replaces a block with the same `last`. */
  | ({ type: 'putBlock'; ledger: LedgerId } & Block)
  | { type: 'dropBlock'; ledger: LedgerId; last: number }
  | { type: 'trimLedger'; ledger: LedgerId; upTo: number }
  | { type: 'dropLedger'; ledger: LedgerId }
  /** Removes an owner's log, chunks, receipts and ledgers. */
  | { type: 'dropOwner'; owner: string };

export interface DiskUse {
  usedBytes: number;
  /** Null if the store cannot tell. */
  freeBytes: number | null;
}

/** The store cannot be used as it is, and has been left untouched. */
export class StoreRefusal extends Error {}

/** Keeps bytes durably. It knows nothing of what they mean. Its iterators may be paused while commits go on. */
export interface Store {
  /** All or nothing, in order, and durable once it resolves. If it rejects, either may have happened. */
  commit(writes: readonly Write[]): Promise<void>;
  /** In order of id. */
  records(kind: string, idPrefix?: string): Promise<Buffer[]>;
  /** Oldest first. */
  log(owner: string): AsyncIterable<LogRow>;
  /** What format 1 kept beside a log, oldest first. */
  chunks(owner: string): AsyncIterable<StoredChunk>;
  receipt(owner: string, key: string): Promise<Receipt | undefined>;
  /** The number of the last item ever put in each of an owner's ledgers, by name. */
  ledgers(owner: string): Promise<Map<string, number>>;
  heads(ledger: LedgerId, query?: BlockQuery): AsyncIterable<BlockHead>;
  blocks(ledger: LedgerId, query?: BlockQuery): AsyncIterable<Block>;
  /** Those that end in these numbers, which ascend. */
  blocksAt(ledger: LedgerId, lasts: readonly number[]): AsyncIterable<Pick<Block, 'last' | 'content'>>;
  /** Stays the same through restarts, and differs in a copy or a restored backup. */
  identity(): Promise<string>;
  diskUse(): Promise<DiskUse>;
  /** Does a bounded piece of housekeeping, such as giving free space back. */
  tidy(isShortOfRoom?: boolean): Promise<void>;
  /** A consistent copy, taken while commits go on. */
  backup(): Promise<AsyncIterable<Buffer>>;
  close(): Promise<void>;
}
