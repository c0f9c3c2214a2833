import { type Entry, type EntryId, EntryJournal } from '../../state/entry-journal';
import { KeyIndex, NO_KEY } from '../../state/key-index';
import { Keys } from '../../state/keys';
import type { SpillSpace } from '../../state/spill';
import type { Grouping } from '../../values/grouping';
import type { Stored } from '../../values/stored';
import { textHash } from '../../values/text-hash';

import type { ReadingLevel } from './deadband';

const GROUP_BYTES = 200;

type SavedGroup = readonly [level: ReadingLevel | null, ms: number, nanos: number];

export interface Group {
  readonly slot: number;
  /** As `Grouping.keyOf` gives it, and its `textHash`. */
  readonly key: string;
  readonly hash: number;
  /** The last value that it has passed. */
  level: ReadingLevel | null;
  /** The time of its newest reading. */
  ms: number;
  nanos: number;
  isChanged: boolean;
}

function textBytesOf(level: ReadingLevel | null): number {
  return typeof level === 'string' ? 2 * level.length : 0;
}

/** All that stays in memory: what each group's next reading is compared with. */
export class LastValues extends EntryJournal {
  /** Those of the batch in hand. */
  readonly keys: Keys;
  /** What the readings take that wait to be judged, and where they may go. */
  waitingBytes = 0;
  spillSpace: SpillSpace | undefined;
  private readonly index = new KeyIndex();
  private readonly all: Group[] = [];
  private changed: Group[] = [];
  private textBytes = 0;

  constructor(
    readonly stateId: string,
    private readonly grouping: Grouping
  ) {
    super();
    this.keys = new Keys(grouping);
  }

  get size(): number {
    return this.all.length;
  }

  override get bytes(): number {
    return GROUP_BYTES * this.size + this.index.bytes + this.textBytes + this.waitingBytes;
  }

  spillTo(spillSpace: SpillSpace): void {
    this.spillSpace = spillSpace;
  }

  at(slot: number): Group {
    return this.all[slot] as Group;
  }

  /** The group of one of `keys`, which may be new. */
  of(row: number): Group {
    const { index, keys, all } = this;
    const handle = index.find(keys, row);
    if (handle !== NO_KEY) {
      return this.at(index.valueAt(handle));
    }
    const slot = all.length;
    const texts = index.textsOf(index.add(keys, row, slot), this.grouping.fields.length);
    const key = texts.length > 1 ? JSON.stringify(texts) : (texts[0] ?? '');
    this.textBytes += 2 * key.length;
    all.push({ slot, key, hash: textHash(key), level: null, ms: -Infinity, nanos: 0, isChanged: false });
    return this.at(slot);
  }

  /** It overwrites `keys`. */
  named(key: string): Group {
    this.keys.set(key);
    return this.of(0);
  }

  setLevel(group: Group, level: ReadingLevel | null): void {
    this.textBytes += textBytesOf(level) - textBytesOf(group.level);
    group.level = level;
    this.touch(group);
  }

  setTime(group: Group, ms: number, nanos: number): void {
    group.ms = ms;
    group.nanos = nanos;
    this.touch(group);
  }

  takeEntries(): Entry[] {
    const entries = this.changed.map(entryOf);
    this.skipChanges();
    return entries;
  }

  skipChanges(): void {
    this.changed.forEach((group) => (group.isChanged = false));
    this.changed = [];
  }

  *entries(): Iterator<Entry> {
    for (const group of this.all) {
      yield entryOf(group);
    }
  }

  restore(id: EntryId, state: Stored): void {
    const [level, ms, nanos] = state as SavedGroup;
    this.textBytes += textBytesOf(level);
    Object.assign(this.named(id as string), { level, ms, nanos });
  }

  private touch(group: Group): void {
    if (!group.isChanged) {
      group.isChanged = true;
      this.changed.push(group);
    }
  }
}

function entryOf({ key, level, ms, nanos }: Group): Entry {
  return [key, [level, ms, nanos] satisfies SavedGroup];
}
