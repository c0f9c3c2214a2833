import type { Via } from '../batch/via';
import type { Fields } from '../values/value';

import type { Notes } from './notes';
import type { Part } from './result';
import { keyAlong } from './result-key';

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
  /** The sinks that it has come to, each with the way. Any other that got the revision before is sent a withdrawal. */
  readonly reached: Set<string>;
}

/** A result that may be revised, on its way from its aggregate. */
export interface Revision {
  readonly id: RevisionId;
  /** They are filed when the call that hands it on returns, so one that was stored or sent away has none. */
  readonly notes?: Notes | undefined;
  readonly revising?: Revising | undefined;
}

/** A result's `meta` once it has come this way. */
export function metaAlong(meta: Fields, via: Via): Fields {
  const names = ['id', 'key'].filter((name) => typeof meta[name] === 'string');
  return { ...meta, ...Object.fromEntries(names.map((name) => [name, keyAlong(meta[name] as string, via)])) };
}

export function revisionAlong({ id, notes, revising }: Revision, via: Via): Revision {
  return { id, notes: notes?.along(via), revising: revising && { ...revising, meta: metaAlong(revising.meta, via) } };
}
