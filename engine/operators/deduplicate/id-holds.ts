import { createHash } from 'node:crypto';

import type { Sites } from '../../batch/item';
import type { IdHold } from '../../exchange/rejected';
import { JournaledMap } from '../../state/journaled-map';
import { canonicalJson, detach } from '../../values/grouping';
import type { Fields } from '../../values/value';

import { HeldKeys } from './held-keys';

type SavedHold = readonly [
  stream: string,
  ticket: string | null,
  scope: Sites,
  state: IdHold['state'],
  likeness: string,
];

/** Further events that are rejected early wait unheld, so that one id cannot gather holds without end. */
const MAX_EARLY_HOLDS = 16;

/** Measured, with the id and the text of its holds aside. */
const BYTES_PER_HELD_ID = 300;

/** Equal for exact copies. */
export function likenessOf(event: Fields): string {
  return createHash('sha256').update(canonicalJson(event)).digest('base64');
}

export function isGap({ ticket }: IdHold): boolean {
  return ticket === null;
}

/**
 * The holds of one `deduplicate`, by their events' keys. They last as long as their events wait, whatever its `within`.
 * An event meets the holds of all keys that are near its own.
 */
export class IdHolds {
  /** As JSON, which takes half the memory of arrays. */
  readonly journal: JournaledMap<string>;
  bytes = 0;
  /** In nanoseconds. Undefined on arrival time. */
  within: bigint | undefined;
  private readonly keys: HeldKeys;
  /** When each key with a gap was last seen, about earliest first. */
  private readonly gapsSeenAtMs = new Map<string, number>();

  constructor(stateId: string, digestOf: (id: string) => Int32Array) {
    this.journal = new JournaledMap(stateId);
    this.keys = new HeldKeys(digestOf);
  }

  recovered(nowMs: number, seenAtMs: (key: string) => number): void {
    this.journal.recovered(nowMs);
    const gaps: Array<[string, number]> = [];
    for (const [key, saved] of this.journal.entries() as Iterable<[string, string]>) {
      this.keys.add(key);
      this.bytes += bytesOf(key, saved);
      if (this.at(key).some(isGap)) {
        gaps.push([key, seenAtMs(key)]);
      }
    }
    gaps.sort(([, one], [, other]) => one - other).forEach(([key, atMs]) => this.gapsSeenAtMs.set(key, atMs));
  }

  mayHave(digests: Int32Array, at: number): boolean {
    return this.keys.mayHave(digests, at);
  }

  has(key: string): boolean {
    return this.near(key).length > 0;
  }

  of(key: string): readonly IdHold[] {
    return this.near(key).flatMap((each) => this.at(each));
  }

  /** The keys near this one that have a gap. */
  gapsNear(key: string): string[] {
    return this.near(key).filter((each) => this.at(each).some(isGap));
  }

  /** Returns the holds that it replaces: of two copies that are rejected early, only the later one waits. */
  add(key: string, hold: IdHold): IdHold[] {
    const isAlike = ({ state, scope, likeness }: IdHold): boolean =>
      state === 'early' && likeness === hold.likeness && scope.join() === hold.scope.join();
    const replaced = hold.state === 'early' ? this.replace(key, isAlike) : [];
    if (hold.state !== 'early' || this.of(key).filter(({ state }) => state === 'early').length < MAX_EARLY_HOLDS) {
      this.put(key, [...this.at(key), hold]);
    }
    return replaced;
  }

  /** Ends the chosen holds in favour of a later copy, and returns them as they were. */
  replace(key: string, isChosen: (hold: IdHold) => boolean): IdHold[] {
    return this.near(key).flatMap((each) => {
      const holds = this.at(each);
      const chosen = holds.filter((hold) => hold.state !== 'replaced' && isChosen(hold));
      if (chosen.length > 0) {
        const ended = chosen.filter((hold) => !isGap(hold)).map((hold): IdHold => ({ ...hold, state: 'replaced' }));
        this.put(each, [...holds.filter((hold) => !chosen.includes(hold)), ...ended]);
      }
      return chosen;
    });
  }

  remove(key: string, ticket: string): IdHold | undefined {
    const holds = this.at(key);
    const hold = holds.find((each) => each.ticket === ticket);
    if (hold) {
      this.put(
        key,
        holds.filter((each) => each !== hold)
      );
    }
    return hold;
  }

  /** The event has left its list, and will not come back. */
  release(key: string, ticket: string): void {
    const hold = this.remove(key, ticket);
    if (hold?.state === 'passed') {
      this.add(key, { ...hold, ticket: null, likeness: undefined });
    }
  }

  /** No copy of its event is remembered. The gaps go too, unless an event that waits may need them. */
  lapse(key: string, keys = this.near(key)): void {
    if (this.of(key).every(isGap)) {
      keys.forEach((each) => this.put(each, []));
    }
  }

  noteSeen(key: string, atMs: number): void {
    for (const each of this.gapsNear(key)) {
      this.gapsSeenAtMs.delete(each);
      this.gapsSeenAtMs.set(each, atMs);
    }
  }

  /** Lapses about `budget` of the keys that were last seen up to a time. Returns the time that it has got to. */
  lapseUpTo(limitMs: number, budget: number, seenAtMs: (key: string) => number): number {
    let upToMs = limitMs;
    let left = budget;
    for (const [key, atMs] of this.gapsSeenAtMs) {
      if (atMs > upToMs) {
        break;
      }
      this.gapsSeenAtMs.delete(key);
      // A time is remembered along with the others of its id.
      const lastMs = seenAtMs(key);
      if (lastMs > upToMs) {
        this.gapsSeenAtMs.set(key, lastMs);
      } else {
        this.lapse(key, [key]);
      }
      upToMs = --left === 0 ? atMs : upToMs;
    }
    return upToMs;
  }

  saveAgain(): void {
    for (const [key, saved] of this.journal.entries()) {
      this.journal.set(key, saved);
    }
  }

  /** Follows an edit: a stream that is gone, or that reads another now, will never release its holds. */
  keepOnlyFor(streams: ReadonlySet<string>): void {
    for (const [key] of this.journal.entries()) {
      const holds = this.at(key as string);
      const kept = holds.filter(({ stream }) => streams.has(stream));
      if (kept.length < holds.length) {
        this.put(key as string, kept);
      }
    }
  }

  private near(key: string): string[] {
    return this.keys.near(key, this.within);
  }

  private at(key: string): IdHold[] {
    const saved = JSON.parse(this.journal.get(key) ?? '[]') as SavedHold[];
    return saved.map(([stream, ticket, scope, state, likeness]) => ({ stream, ticket, scope, state, likeness }));
  }

  private put(given: string, holds: readonly IdHold[]): void {
    const key = detach(given);
    const before = this.journal.get(key);
    if (before !== undefined) {
      this.bytes -= bytesOf(key, before);
      this.keys.delete(key);
    }
    if (holds.length === 0) {
      this.gapsSeenAtMs.delete(key);
      return this.journal.delete(key);
    }
    const saved = JSON.stringify(
      holds.map(({ stream, ticket, scope, state, likeness = '' }): SavedHold => [
        stream,
        ticket,
        scope,
        state,
        likeness,
      ])
    );
    this.journal.set(key, saved);
    this.bytes += bytesOf(key, saved);
    this.keys.add(key);
  }
}

function bytesOf(key: string, saved: string): number {
  return BYTES_PER_HELD_ID + 2 * key.length + saved.length;
}
