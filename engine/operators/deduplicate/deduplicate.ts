import { createHash } from 'node:crypto';

import type { Batch, TimedBatch } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import { type Outcome, rowByRow } from '../row-by-row';
import type { Item, TimedItem, Scope } from '../../batch/item';
import type { FunctionSettings } from '../../model/definition/functions';
import { durationMs } from '../../model/duration';
import { Rejection } from '../../values/errors';
import type { Expiring } from '../../state/expiring';
import type { Turn } from '../../streams/item';
import { narrowed, sitesIn, streamsFrom } from '../../streams/scope';
import type { Stream } from '../../streams/stream';
import { settle } from '../../streams/rejected/settling';
import { fieldReader } from '../../values/fields';
import { Grouping, canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';

import type { Output, Setup, StatefulFunction } from '../operator';
import { type Hold, type HoldChange, isGap } from './id-holds';
import { DIGEST_LENGTH, SeenIds, markOf } from './seen-ids';

/**
 * Lets each id count once in every place that the stream leads to. Where an event was rejected it has not counted, so
 * a copy that comes later goes to those places alone, and takes the place of the one that waits.
 */
export class Deduplicate implements StatefulFunction, Expiring {
  journal: SeenIds;
  readonly reads: readonly string[];
  readonly lifeMs: number;
  private readonly host: Stream;
  private readonly identify: (data: Fields) => string;

  constructor({ by: listed, within }: FunctionSettings['deduplicate'], setup: Setup) {
    const by = setup.identityOf().keyOrder ?? listed;
    this.journal = new SeenIds(setup.ownerOf(by));
    this.reads = by;
    this.host = setup.host;
    this.lifeMs = durationMs(within);
    this.identify = by.length === 0 ? canonicalJson : identifier(by, setup);
  }

  keyOf(data: Fields): string {
    const id = this.identify(data);
    return id.length >= DIGEST_LENGTH ? createHash('sha256').update(id).digest('base64') : id;
  }

  process(batch: TimedBatch, out: Output, turn: Turn): void {
    rowByRow<TimedItem>(batch, out, (item) => {
      turn.betweenEvents?.();
      return this.take(item, turn);
    });
  }

  check({ events, rows }: Batch, faults: Faults): void {
    for (const row of rows) {
      try {
        this.keyOf(events.data(row));
      } catch (error) {
        faults.add(row, error);
      }
    }
  }

  private take(item: TimedItem, turn: Turn): Outcome {
    return this.admit(this.keyOf(item.data), item, turn) ? 'passed' : 'duplicate';
  }

  /** Returns whether the item, under this id, has yet to count anywhere. If so, it gets its claim and its scope. */
  admit(key: string, item: Pick<Item, 'claims' | 'scope'>, turn: Turn): boolean {
    const wasSeen = this.see(key, turn);
    if (item.scope || this.journal.holds.has(key)) {
      const owed = this.owedScope(key, item.scope ?? [this.host.id], wasSeen, turn);
      if (owed.length === 0) {
        return false;
      }
      item.scope = narrowed(owed, this.host);
    } else if (wasSeen) {
      return false;
    }
    const claim = [this.journal.owner, key] as const;
    item.claims = item.claims ? [...item.claims, claim] : [claim];
    return true;
  }

  /** Hears that an event with this id has entered a list of rejected events, or has left it uncounted. */
  changeHold(change: HoldChange, turn: Turn): void {
    if (turn.outlet.detour?.takesHoldChange(this, change)) {
      return;
    }
    const { key } = change;
    const { holds } = this.journal;
    if ('hold' in change) {
      this.settleAll(holds.add(key, change.hold), turn);
    } else {
      holds.release(key, change.released);
    }
    if (holds.of(key).some(isGap)) {
      // A gap lapses with its id, so the id must be remembered.
      this.see(key, turn);
    }
  }

  /** For a re-sent event that goes on from after this function. Returns false if a later copy has taken its place. */
  reclaim(key: string, ticket: string | null, turn: Turn): boolean {
    const hold = ticket === null ? undefined : this.journal.holds.remove(key, ticket);
    this.see(key, turn);
    return hold?.state !== 'replaced';
  }

  get oldestMs(): number {
    return this.journal.oldestMs;
  }

  expireUpTo(stampMs: number, budget: number): void {
    this.journal.forgetUpTo(stampMs, budget);
  }

  get idCount(): number {
    return this.journal.idCount;
  }

  /** How many of the ids that it remembers an edit would forget: all of them if `next` is undefined. */
  idsLostTo(next: this | undefined, steadyMs: number): number {
    const forgottenUpToMs = next ? steadyMs - next.lifeMs : Infinity;
    return this.journal.countBetween(steadyMs - this.lifeMs, forgottenUpToMs);
  }

  adopt(previous: this): void {
    this.journal = previous.journal;
    this.journal.holds.keepOnlyFor(new Set(streamsFrom(this.host).map(({ id }) => id)));
  }

  /** Whether the id had been seen within the time. Either way, its time begins again. */
  private see(key: string, { steadyMs }: Turn): boolean {
    return steadyMs - this.journal.see(key, steadyMs) < this.lifeMs;
  }

  /** Where the item has yet to count, given that its id is held or that it is only passing through. */
  private owedScope(key: string, scope: Scope, wasSeen: boolean, turn: Turn): Scope {
    const { holds } = this.journal;
    if (!wasSeen) {
      holds.lapse(key);
    }
    const reach = [...sitesIn(scope, this.host)];
    const isReached = (hold: Hold): boolean => {
      const sites = [...sitesIn(hold.scope, this.host)];
      return sites.length > 0 && sites.every((site) => reach.includes(site));
    };
    const covers = (hold: Hold): boolean => reach.every((site) => sitesIn(hold.scope, this.host).has(site));
    const taken = holds.replace(key, (hold) => isReached(hold) || (isGap(hold) && covers(hold)));
    const owed = taken.filter(({ state }) => state === 'passed');
    // A copy that waits for more places than this one reaches will count here too.
    const awaitsOther = holds
      .of(key)
      .some((hold) => hold.state === 'passed' && (covers(hold) || scope.includes(this.host.id)));
    this.settleAll(taken, turn);

    if (owed.length > 0) {
      return owed.flatMap((hold) => (isReached(hold) ? hold.scope : scope));
    }
    return awaitsOther ? [] : this.unseenPart(key, scope, wasSeen, turn);
  }

  /**
   * An id that was mended in one branch is new to the others that rejected the event, where it may be mended next.
   * So such an id is also remembered for each place that it has gone to.
   */
  private unseenPart(key: string, scope: Scope, wasSeen: boolean, turn: Turn): Scope {
    if (scope.includes(this.host.id)) {
      return wasSeen ? [] : scope;
    }
    if (wasSeen && turn.steadyMs - this.journal.seenAtMs(markOf(key, '')) >= this.lifeMs) {
      return [];
    }
    this.see(markOf(key, ''), turn);
    return scope.filter((site) => !this.see(markOf(key, site), turn));
  }

  private settleAll(replaced: readonly Hold[], turn: Turn): void {
    for (const { stream: listedIn, ticket } of replaced) {
      const stream = streamsFrom(this.host).find(({ id }) => id === listedIn);
      if (stream && ticket !== null) {
        settle(stream, ticket, turn);
      }
    }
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
