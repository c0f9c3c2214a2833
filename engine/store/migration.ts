/** Gives the new content, or undefined to leave it as it is. */
export type Change = (content: Buffer) => Buffer | undefined;

/** What a migration may do to a store. In PostgreSQL it covers every space. */
export interface Rewriter {
  records(kind: string, change: Change): Promise<void>;
  /** Of all ledgers whose name begins with `prefix`. */
  blocks(prefix: string, change: Change): Promise<void>;
}

/** Brings the contents of an earlier format up to today's. It runs in the one transaction that raises the version. */
export type Migration = (rewriter: Rewriter) => Promise<void>;
