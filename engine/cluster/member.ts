import type { Context } from '../partition/context';
import type { Database } from '../store/postgres/database';

import type { Catalogue } from './catalogue';
import type { Directory } from './directory';
import type { StoredMessage } from './exchange/messages';

/** What the parts of one engine of a cluster have in common. */
export interface Member extends Omit<Context, 'store'> {
  readonly database: Database;
  readonly directory: Directory;
  readonly catalogue: Catalogue;
  /** How many each collection has. */
  readonly partitions: number;
  readonly adminToken: string;
  /** Takes messages once they are committed. Nothing is lost if they never arrive this way. */
  announce(messages: readonly StoredMessage[]): void;
}

/** A partition that this engine runs. */
export interface Running {
  /** A copy of a message has come. It has no content if it was too large. */
  notice(content: Buffer | undefined): void;
  close(): Promise<void>;
}
