import type { Utf8 } from '../../batch/utf8';
import { Byte } from '../bytes';

/** A longer key is read anew each time. */
const MAX_PATTERN_BYTES = 256;
/** Past this many, as when ids are used for keys, all are forgotten. */
const MAX_KEYS = 2048;

const GUESSED_BYTES = 6;

export const NO_COLUMN = -1;

/** What is wanted of the objects at one path. */
export class KeyScope {
  private static count = 0;
  readonly id = Math.imul(++KeyScope.count, 0x9e3779b1);
  readonly members = new Map<string, { column: number; inner?: KeyScope }>();
  /** The number of the latest record that had it. */
  seenIn = 0;

  /** The places where `fieldReader` looks: the name whole, and then below its first part. */
  want(name: string, column: number): void {
    const whole = this.member(name);
    whole.column = whole.column === NO_COLUMN ? column : whole.column;
    const dotAt = name.indexOf('.');
    if (dotAt >= 0) {
      (this.member(name.slice(0, dotAt)).inner ??= new KeyScope()).want(name.slice(dotAt + 1), column);
    }
  }

  private member(name: string): { column: number; inner?: KeyScope } {
    const member = this.members.get(name) ?? { column: NO_COLUMN };
    this.members.set(name, member);
    return member;
  }
}

/**
 * The bytes between one value and the next, such as `, "name": `, and what followed them last time.
 * Eight bytes are compared as one double: valid UTF-8 with no NUL in it never reads as NaN or zero.
 */
export class Key {
  /** The key that followed its value, and the one with which its value began. */
  next: Key | undefined = undefined;
  first: Key | undefined = undefined;
  /** Stands for the items of the lists that are its value. */
  item: Key | undefined = undefined;
  /** 0 if it is not remembered. */
  private length = 0;
  private head = 0;
  private tail = 0;
  private readonly words: number[] = [];

  constructor(
    readonly scope: KeyScope | undefined,
    readonly column: number,
    readonly inner: KeyScope | undefined,
    /** How many bytes and line ends it spans. */
    readonly size: number,
    readonly lineEnds: number
  ) {}

  remember(view: DataView, start: number): void {
    const length = (this.length = this.size);
    this.head = view.getInt32(start, true);
    this.tail = view.getInt32(start + length - 4, true);
    for (let at = 0; length >= 8 && at < length; at += 8) {
      this.words.push(view.getFloat64(start + Math.min(at, length - 8), true));
    }
  }

  /** Whether it stands here with no more space after it. */
  leadsToValue(view: DataView, start: number, end: number): boolean {
    return this.isAt(view, start, end) && view.getUint8(start + this.size) > Byte.space;
  }

  /** Whether it stands here, with at least a byte between it and `end`. */
  isAt(view: DataView, start: number, end: number): boolean {
    const { length, words } = this;
    if (start + length >= end) {
      return false;
    }
    if (length < 8) {
      return (
        length > 0 && view.getInt32(start, true) === this.head && view.getInt32(start + length - 4, true) === this.tail
      );
    }
    const last = words.length - 1;
    for (let index = 0; index < last; index++) {
      if (view.getFloat64(start + 8 * index, true) !== words[index]) {
        return false;
      }
    }
    return view.getFloat64(start + length - 8, true) === words[last];
  }
}

/** The keys that records have had. Two with the same hash only take each other's place. */
export class KnownKeys {
  /** Stands for a whole record, as if that were its value. */
  readonly root: Key;
  /** Numbers the records, so that a scope can tell when one has it twice. */
  record = 0;
  private readonly byHash = new Map<number, Key>();
  private readonly byBeginning = new Array<Key | undefined>(256).fill(undefined);
  private count = 0;

  constructor(fields: readonly string[]) {
    const top = new KeyScope();
    fields.forEach((field, column) => top.want(field, column));
    this.root = new Key(undefined, NO_COLUMN, top, 0, 0);
  }

  /** The key that last began with the same few bytes. It spares most keys that come in a new order a closer look. */
  guess(view: DataView, scope: KeyScope | undefined, start: number, end: number): Key | undefined {
    const key = start + GUESSED_BYTES < end ? this.byBeginning[slotOf(view, scope, start)] : undefined;
    return key?.scope === scope ? key : undefined;
  }

  noteAt(view: DataView, start: number, key: Key): void {
    if (start + GUESSED_BYTES < view.byteLength) {
      this.byBeginning[slotOf(view, key.scope, start)] = key;
    }
  }

  find(view: DataView, scope: KeyScope | undefined, start: number, end: number): Key | undefined {
    const key = this.byHash.get(hashOf(view, scope, start, end));
    return key?.size === end - start && key.scope === scope && key.isAt(view, start, end + 1) ? key : undefined;
  }

  /** `name` is the span of the key with its quotes. */
  learn(
    source: Utf8,
    scope: KeyScope | undefined,
    start: number,
    end: number,
    name: [number, number],
    lineEnds: number
  ): Key {
    const member = scope?.members.get(JSON.parse(source.text(...name)) as string);
    const key = new Key(scope, member?.column ?? NO_COLUMN, member?.inner, end - start, lineEnds);
    this.makeRoom();
    if (key.size <= MAX_PATTERN_BYTES) {
      key.remember(source.view, start);
      this.byHash.set(hashOf(source.view, scope, start, end), key);
    }
    return key;
  }

  newItem(): Key {
    this.makeRoom();
    return new Key(undefined, NO_COLUMN, undefined, 0, 0);
  }

  private makeRoom(): void {
    if (++this.count > MAX_KEYS) {
      this.byHash.clear();
      this.byBeginning.fill(undefined);
      this.root.first = undefined;
      this.count = 0;
    }
  }
}

function slotOf(view: DataView, scope: KeyScope | undefined, start: number): number {
  const bytes = view.getInt32(start, true) ^ Math.imul(view.getUint16(start + 4, true), 0x85ebca6b);
  return Math.imul(bytes ^ (scope?.id ?? 0), 0x9e3779b1) >>> 24;
}

function hashOf(view: DataView, scope: KeyScope | undefined, start: number, end: number): number {
  let hash = view.getInt32(end - 4, true) ^ (scope?.id ?? 0);
  for (let at = start; at < end - 4; at += 4) {
    hash = Math.imul(hash ^ (hash >>> 15), 0x9e3779b1) ^ view.getInt32(at, true);
  }
  return Math.imul(hash, 0x85ebca6b) >> 2;
}
