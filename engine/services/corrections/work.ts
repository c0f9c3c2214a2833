import { Problem } from '../../model/api/problem';
import type { Context } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { keyOfSetting, settingOf } from '../../partition/kept/setting';
import { scopeOf } from '../../partition/scope';
import type { State } from '../../partition/state';
import type { SteadyClock } from '../../partition/steady-clock';
import type { Stream } from '../../streams/stream';
import type { Asking } from '../kept/selection';

import type { Bench } from './bench';
import type { Changes } from './changes';
import type { Order, Outcome } from './job-book';

/** What a cell takes while its commit is made. */
export const BYTES_PER_CELL = 1024;

/** One commit of a correction. */
export interface Step {
  /** Throws any refusal, and changes nothing. It returns what makes the changes. */
  prepare(bench: Bench): Promise<(changes: Changes) => Promise<void>>;
  /** The time up to which a recomputation is then done. The last step has none. */
  reachedMs?: number | undefined;
  progress: number;
}

/** One try at a plan or a job, under one definition and one set of tables. */
export interface Work extends Asking {
  readonly context: Context;
  readonly steady: SteadyClock;
  readonly hosted: Hosted;
  readonly order: Order;
  /** It is stored with each commit. */
  readonly outcome: Outcome;
  /** Where an earlier try left off. */
  readonly reached: { ms: number; progress: number } | undefined;
  /** The number of the newest kept event that is committed, and that its bench has had. By default of the order's stream. */
  lastKept(partner?: Stream): Promise<number>;
  report(progress: number): void;
  commit(step: Step): Promise<void>;
}

/** What a try has read no longer holds, so another must begin. */
export class Outdated extends Problem {
  constructor(what: string) {
    super(409, `${what} changed while the events were being read. Try again.`);
  }
}

/** `setting` is the key of the one that the try began with. A rollback replaces the solution too. */
export function refuseIfOutdated(state: State, hosted: Hosted, setting: string): void {
  if (state.at(scopeOf(hosted)) !== hosted || keyOfSetting(settingOf(hosted)) !== setting) {
    throw new Outdated('The definition or a table');
  }
}
