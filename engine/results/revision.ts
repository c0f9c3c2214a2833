import type { Fields } from '../values/value';

import type { Notes, Site } from './notes';
import type { Part } from './result';

/** Finds one revision of a result in its aggregate's archive. */
export type RevisionId = readonly [stateId: string, group: string, startMs: number, session: number, revision: number];

/** What it takes to tell a sink of a revision that is no plain first one. */
export interface Revising {
  /** For a withdrawal. */
  readonly meta: Fields;
  /** Its own, which an edit may since have changed. */
  readonly groupBy: readonly string[];
  emptyPart(): Part | undefined;
  /** Its events are those of the revision before, so a sink may have nothing to learn. */
  readonly isSame: boolean;
  /** It is being re-sent, and a withdrawal may have used its id. */
  readonly isResent: boolean;
  /** The sinks that it has come to. Any other that got the revision before is sent a withdrawal. */
  readonly reached: Set<Site>;
}

/** A result that may be revised, on its way from its aggregate. */
export interface Revision {
  readonly id: RevisionId;
  /** They are filed when the call that hands it on returns, so one that was stored or sent away has none. */
  readonly notes?: Notes | undefined;
  readonly revising?: Revising | undefined;
}
