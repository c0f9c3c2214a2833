import type { Logger } from 'pino';

import type { Settings } from '../model/settings';
import type { Sandbox } from '../operators/script/sandbox';
import type { SpillSpace } from '../state/spill';
import type { Store } from '../store/store';

import type { Clock } from './clock';
import type { MemoryBudget } from './memory/budget';
import type { Keys } from './secret-keys';

/** The parts that a runtime is built on. */
export interface Context {
  readonly store: Store;
  readonly keys: Keys;
  readonly sandbox: Sandbox;
  readonly clock: Clock;
  readonly settings: Settings;
  /** One for the whole process. */
  readonly memory: MemoryBudget;
  readonly spillSpace: SpillSpace;
  readonly log: Logger;
}

/** Who asks for something. */
export interface Actor {
  org: number;
  name: string;
  /** Where a job that it starts keeps its answer, if that is the answer to a request with an Idempotency-Key. */
  receipt?: string | undefined;
}
