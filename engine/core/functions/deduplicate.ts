import { createHash } from 'node:crypto';

import type { FunctionSettings } from '../../model/definition/functions';
import { durationMs } from '../../model/duration';
import { Rejection } from '../errors';
import type { TimedItem, Turn } from '../streams/item';
import { fieldReader } from '../values/fields';
import { Grouping, canonicalJson } from '../values/grouping';
import type { Fields } from '../values/value';

import type { Outcome, Setup, StatefulFunction } from './function';
import { SeenIds } from './seen-ids';

/** A digest is one character longer, so it never equals an id that is kept as it is. */
const MAX_PLAIN_ID_LENGTH = 43;

export class Deduplicate implements StatefulFunction {
  journal: SeenIds;
  readonly reads: readonly string[];
  private readonly withinMs: number;
  private readonly identify: (data: Fields) => string;

  constructor({ by: listed, within }: FunctionSettings['deduplicate'], setup: Setup) {
    const by = setup.identityOf().keyOrder ?? listed;
    this.journal = new SeenIds(setup.ownerOf(by));
    this.reads = by;
    this.withinMs = durationMs(within);
    this.identify = by.length === 0 ? canonicalJson : identifier(by, setup);
  }

  keyOf(data: Fields): string {
    const id = this.identify(data);
    return id.length > MAX_PLAIN_ID_LENGTH ? createHash('sha256').update(id).digest('base64') : id;
  }

  take({ data }: TimedItem, { nowMs }: Turn): Outcome {
    const id = this.keyOf(data);
    if (nowMs - this.journal.seenAtMs(id) < this.withinMs) {
      return 'duplicate';
    }
    this.journal.add(id, nowMs);
    return 'passed';
  }

  get nextDueMs(): number {
    return this.journal.oldestMs + this.withinMs;
  }

  tick({ nowMs }: Turn, budget: number): void {
    this.journal.forgetUpTo(nowMs - this.withinMs, budget);
  }

  get idCount(): number {
    return this.journal.idCount;
  }

  /** How many of the ids that it remembers an edit would forget: all of them if `next` is undefined. */
  idsLostTo(next: this | undefined, steadyMs: number): number {
    const forgottenUpToMs = next ? steadyMs - next.withinMs : Infinity;
    return this.journal.countBetween(steadyMs - this.withinMs, forgottenUpToMs);
  }

  adopt(previous: this): void {
    this.journal = previous.journal;
  }
}

function identifier(by: readonly string[], { isMissing }: Setup): (data: Fields) => string {
  const grouping = new Grouping(by);
  const readers = by.map(fieldReader);
  return (data) => {
    // Otherwise all events without an id would be dropped as copies of the first.
    if (readers.every((read) => isMissing(read(data)))) {
      throw new Rejection(`it has no ${by.join(' or ')}, so a duplicate could not be recognised`);
    }
    return grouping.keyOf(data);
  };
}
