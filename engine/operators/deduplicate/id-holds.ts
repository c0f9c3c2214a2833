import { createHash } from 'node:crypto';

import type { Sites } from '../../batch/item';
import type { IdHold } from '../../exchange/rejected';
import { JournaledMap } from '../../state/journaled-map';
import { canonicalJson, detach } from '../../values/grouping';
import type { Fields } from '../../values/value';

import { Subject, subjectOf } from './id-digests';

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
const BYTES_PER_HELD_ID = 240;

/** Small enough for a Map to keep it unboxed. */
function tagOf(digests: Int32Array, at: number): number {
  return (digests[at + 2] as number) >>> 2;
}

/** Equal for exact copies. */
export function likenessOf(event: Fields): string {
  return createHash('sha256').update(canonicalJson(event)).digest('base64');
}

export function isGap({ ticket }: IdHold): boolean {
  return ticket === null;
}

/** The holds of one `deduplicate`, by id. They last as long as their events wait, whatever its `within`. */
export class IdHolds {
  /** As JSON, which takes half the memory of arrays. */
  readonly journal: JournaledMap<string>;
  bytes = 0;
  /** How many held ids have each tag. It tells of most rows that they are not held, with no need of their text. */
  private readonly tags = new Map<number, number>();
  /** When each id with a gap was last seen, earliest first. */
  private readonly gapsSeenAtMs = new Map<string, number>();

  constructor(
    stateId: string,
    private readonly digestOf: (key: string) => Int32Array
  ) {
    this.journal = new JournaledMap(stateId);
  }

  recovered(nowMs: number, seenAtMs: (key: string) => number): void {
    this.journal.recovered(nowMs);
    const gaps: Array<[string, number]> = [];
    for (const [key, saved] of this.journal.entries() as Iterable<[string, string]>) {
      this.count(key, saved, 1);
      if (this.of(key).some(isGap)) {
        gaps.push([key, seenAtMs(key)]);
      }
    }
    gaps.sort(([, one], [, other]) => one - other).forEach(([key, atMs]) => this.gapsSeenAtMs.set(key, atMs));
  }

  mayHave(digests: Int32Array, at: number): boolean {
    return this.tags.size > 0 && (subjectOf(digests, at) !== Subject.id || this.tags.has(tagOf(digests, at)));
  }

  has(key: string): boolean {
    return this.journal.size > 0 && this.journal.has(key);
  }

  of(key: string): readonly IdHold[] {
    const saved = JSON.parse(this.journal.get(key) ?? '[]') as SavedHold[];
    return saved.map(([stream, ticket, scope, state, likeness]) => ({ stream, ticket, scope, state, likeness }));
  }

  /** Returns the holds that it replaces: of two copies that are rejected early, only the later one waits. */
  add(key: string, hold: IdHold): IdHold[] {
    const isAlike = ({ state, scope, likeness }: IdHold): boolean =>
      state === 'early' && likeness === hold.likeness && scope.join() === hold.scope.join();
    const replaced = hold.state === 'early' ? this.replace(key, isAlike) : [];
    const others = this.of(key);
    if (hold.state !== 'early' || others.filter(({ state }) => state === 'early').length < MAX_EARLY_HOLDS) {
      this.put(key, [...others, hold]);
    }
    return replaced;
  }

  /** Ends the chosen holds in favour of a later copy, and returns them as they were. */
  replace(key: string, isChosen: (hold: IdHold) => boolean): IdHold[] {
    const holds = this.of(key);
    const chosen = holds.filter((hold) => hold.state !== 'replaced' && isChosen(hold));
    if (chosen.length > 0) {
      const ended = chosen.filter((hold) => !isGap(hold)).map((hold): IdHold => ({ ...hold, state: 'replaced' }));
      this.put(key, [...holds.filter((hold) => !chosen.includes(hold)), ...ended]);
    }
    return chosen;
  }

  remove(key: string, ticket: string): IdHold | undefined {
    const holds = this.of(key);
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

  /** The id is no longer remembered. Its gaps go with it, unless an event that waits may need them. */
  lapse(key: string): void {
    if (this.has(key) && this.of(key).every(isGap)) {
      this.put(key, []);
    }
  }

  noteSeen(key: string, atMs: number): void {
    if (this.has(key) && this.of(key).some(isGap)) {
      this.gapsSeenAtMs.delete(key);
      this.gapsSeenAtMs.set(detach(key), atMs);
    }
  }

  /** Lapses about `budget` of the ids that were last seen up to a time. Returns the time that it has got to. */
  lapseUpTo(limitMs: number, budget: number): number {
    let upToMs = limitMs;
    let left = budget;
    for (const [key, atMs] of this.gapsSeenAtMs) {
      if (atMs > upToMs) {
        break;
      }
      this.gapsSeenAtMs.delete(key);
      this.lapse(key);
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
      const holds = this.of(key as string);
      const kept = holds.filter(({ stream }) => streams.has(stream));
      if (kept.length < holds.length) {
        this.put(key as string, kept);
      }
    }
  }

  private put(key: string, holds: readonly IdHold[]): void {
    this.count(key, this.journal.get(key), -1);
    if (holds.length === 0) {
      this.gapsSeenAtMs.delete(key);
      return this.journal.delete(key);
    }
    const saved = holds.map(({ stream, ticket, scope, state, likeness = '' }): SavedHold => [
      stream,
      ticket,
      scope,
      state,
      likeness,
    ]);
    this.journal.set(detach(key), JSON.stringify(saved));
    this.count(key, this.journal.get(key), 1);
  }

  private count(key: string, saved: string | undefined, change: 1 | -1): void {
    if (saved === undefined) {
      return;
    }
    const tag = tagOf(this.digestOf(key), 0);
    const count = (this.tags.get(tag) ?? 0) + change;
    if (count === 0) {
      this.tags.delete(tag);
    } else {
      this.tags.set(tag, count);
    }
    this.bytes += change * (BYTES_PER_HELD_ID + 2 * key.length + saved.length);
  }
}
