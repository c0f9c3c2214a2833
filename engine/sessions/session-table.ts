import BTree from 'sorted-btree';

import type { Changes, Chunk, Entry, EntryId } from '../state/journaled';
import type { Stored } from '../values/stored';

import { GroupIndex } from './group-index';
import type { Logged, Recovered } from './log-layout';
import { PREFETCHED_AT_ONCE, prefetch } from './prefetch';
import { loadSession } from './saved-sessions';
import { type Codec, Intake, type Session } from './session';
import { SessionIds } from './session-ids';
import { Timers } from './timers';

/** How many sessions are open, and when the oldest and the newest were created. */
export interface Census {
  sessions: number;
  oldestMs: number | null;
  newestMs: number | null;
}

/** The open sessions of one aggregator, their indexes, and what the store has yet to learn of them. */
export class SessionTable<State> {
  readonly byId = new BTree<number, Session<State>>(undefined, (one, other) => one - other, 128);
  readonly byTime = new GroupIndex<Session<State>>();
  readonly pinned = new GroupIndex<Session<State>>();
  /** A timer may be early, since events only put it off when it fires. */
  readonly timers = new Timers<Session<State>>();
  /** Sessions that fell due while their backfill was ending, and have no timer until it has ended. */
  readonly stragglers: Array<Session<State>> = [];
  readonly ids = new SessionIds();
  events = 0;
  /** Sessions whose chunks an edit of the definition has made useless. */
  outdatedChunks: number[] = [];
  private changed: Array<Session<State>> = [];
  private removedIds: number[] = [];

  get lastId(): number {
    return this.ids.last;
  }

  /** Takes the same time however many sessions there are. */
  get census(): Census {
    const { byId } = this;
    const createdAtMs = (id = 0): number | null => byId.get(id)?.createdAtMs ?? null;
    return { sessions: byId.size, oldestMs: createdAtMs(byId.minKey()), newestMs: createdAtMs(byId.maxKey()) };
  }

  add(session: Session<State>): void {
    this.byId.set(session.id, session);
    this.index(session);
    this.events += session.count;
    if (session.status === 'new') {
      this.changed.push(session);
    }
  }

  remove(session: Session<State>): void {
    this.byId.delete(session.id);
    this.unindex(session);
    this.timers.set(session, Infinity);
    this.events -= session.count;
    if (session.status !== 'new') {
      this.removedIds.push(session.id);
    }
    session.status = 'closed';
  }

  touch(session: Session<State>): void {
    if (session.status === 'stored') {
      session.status = 'changed';
      this.changed.push(session);
    }
  }

  setFirst(session: Session<State>, first: bigint): void {
    this.byTime.reorder(session, () => this.pinned.reorder(session, () => (session.first = first)));
  }

  /** Changes which events a session takes. */
  reindex(session: Session<State>, intake: Intake, pinnedMs: number | null): void {
    this.unindex(session);
    session.intake = intake;
    session.pinnedMs = pinnedMs;
    this.index(session);
    this.touch(session);
  }

  /** In order of id. Sessions may come and go meanwhile. */
  *between(afterId: number, lastId: number): Generator<Session<State>> {
    for (let from = afterId + 1; from <= lastId;) {
      const slice = this.byId.getRange(from, lastId, true, 512);
      for (const [, session] of slice) {
        if (session.status !== 'closed') {
          yield session;
        }
      }
      from = (slice.at(-1)?.[0] ?? lastId) + 1;
    }
  }

  /** Visits every session, in order of id or against it. None may come or go meanwhile. */
  scan(isReversed: boolean, visit: (session: Session<State>) => void): void {
    const { byId } = this;
    const reused: Array<number | Session<State>> = [];
    let next: Array<Session<State>> = [];
    for (const pair of isReversed ? byId.entriesReversed(undefined, reused) : byId.entries(undefined, reused)) {
      if (next.push(pair[1]) === PREFETCHED_AT_ONCE) {
        prefetch(next);
        next.forEach(visit);
        next = [];
      }
    }
    next.forEach(visit);
  }

  takeChanges(codec: Codec<State>): Changes<Logged> {
    const entries = this.removedIds.map((id): Entry<Logged> => [id, null]);
    const droppedChunks = [...this.outdatedChunks, ...(codec.growth ? this.removedIds : [])];
    const chunks: Chunk[] = [];
    for (const session of this.changed) {
      if (session.status === 'closed') {
        continue;
      }
      const chunk = codec.growth?.take(session.state);
      if (chunk?.content !== undefined) {
        chunks.push({ entry: session.id, content: chunk.content });
      }
      if (chunk?.whole && session.status !== 'new') {
        droppedChunks.push(session.id);
      }
      entries.push([session.id, session]);
      session.status = 'stored';
    }
    entries.push(...this.ids.takeChanges());
    this.changed = [];
    this.removedIds = [];
    this.outdatedChunks = [];
    return { entries, droppedChunks, chunks };
  }

  *entries(): Generator<Entry<Logged>> {
    yield* this.ids.entries();
    for (const session of this.between(0, this.lastId)) {
      yield [session.id, session];
    }
  }

  restore(id: EntryId, entry: Recovered, chunks: readonly Stored[], codec: Codec<State>): void {
    if (typeof entry !== 'object') {
      this.ids.restore(id, entry);
    } else {
      const session = loadSession(entry[0], entry[1], chunks, codec);
      session.status = 'stored';
      this.add(session);
    }
  }

  private index(session: Session<State>): void {
    if (session.intake === Intake.byTime) {
      this.byTime.add(session);
    }
    if (session.pinnedMs !== null && session.intake !== Intake.none) {
      this.pinned.add(session);
    }
  }

  private unindex(session: Session<State>): void {
    this.byTime.remove(session);
    if (session.pinnedMs !== null) {
      this.pinned.remove(session);
    }
  }
}
