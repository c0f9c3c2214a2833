import { Grouping } from '../values/grouping';
import { pack, packr } from '../values/packing';
import type { Stored } from '../values/stored';

import { hashOfRow } from './key-index';
import { Keys } from './keys';
import type { SpillFile, SpillSpace } from './spill';

const MIN_BUCKETS = 16;

/** A bucket's place is one of these, or else where its record lies. */
const NEVER_USED = 0;
const VACATED = -1;

/** A place counts from 1, and holds the file's parity in its lowest bit. */
const FILES = 2;

/** Each record follows its length. */
const LENGTH_BYTES = 4;

/** As many as one write of a rewrite takes. */
const RECORDS_AT_ONCE = 256;

type Pair = readonly [key: string, value: Stored];

interface Log {
  readonly file: SpillFile;
  readonly parity: number;
  length: number;
}

/** A map whose keys and values lie in a spill file. Memory has 12 bytes for each bucket, and a miss seldom needs a read. */
export class SpilledMap {
  size = 0;
  private hashes = new Int32Array(MIN_BUCKETS);
  private places = new Float64Array(MIN_BUCKETS);
  private used = 0;
  private current: Log;
  /** The file that is being rewritten, and how far that has come. */
  private old: (Log & { done: number }) | undefined;
  private readonly keys = new Keys(new Grouping(['key']));

  constructor(private readonly space: SpillSpace) {
    this.current = { file: space.create(), parity: 0, length: 0 };
  }

  get bytes(): number {
    return this.hashes.byteLength + this.places.byteLength;
  }

  /** The keys must be new. Returns false, having added nothing, if the disk does not take them. */
  add(pairs: readonly Pair[]): boolean {
    const places = this.append(pairs.map((pair) => pack(pair)));
    places?.forEach((place, at) => this.enter(this.hashOf((pairs[at] as Pair)[0]), place));
    return places !== undefined;
  }

  /** Removes the key, and gives its value. */
  take(key: string): Stored | undefined {
    for (const bucket of this.size > 0 ? this.bucketsOf(this.hashOf(key)) : []) {
      const [own, value] = this.read(this.places[bucket] as number).pair;
      if (own === key) {
        this.places[bucket] = VACATED;
        this.size -= 1;
        return value;
      }
    }
    return undefined;
  }

  /** Gives every entry that is there throughout, and meanwhile leaves behind the records that have been taken. */
  *rewrite(): Generator<Pair> {
    // One that was left unfinished has moved some entries already, and they have to be given too.
    for (let passes = this.old ? 2 : 1; passes > 0; passes--) {
      if (!this.old) {
        this.old = { ...this.current, done: 0 };
        this.current = { file: this.space.create(), parity: 1 - this.old.parity, length: 0 };
      }
      const { old } = this;
      while (old.done < old.length) {
        yield* this.moveSome(old);
      }
      if (this.old === old) {
        old.file.close();
        this.old = undefined;
      }
    }
  }

  private *moveSome(old: Log & { done: number }): Generator<Pair> {
    const live: Array<{ bucket: number; pair: Pair; bytes: Uint8Array }> = [];
    let offset = old.done;
    for (let left = RECORDS_AT_ONCE; left > 0 && offset < old.length; left--) {
      const place = placeOf(old, offset);
      const { pair, bytes } = this.read(place);
      const bucket = this.bucketsOf(this.hashOf(pair[0])).find((each) => this.places[each] === place);
      offset += LENGTH_BYTES + bytes.length;
      live.push(...(bucket === undefined ? [] : [{ bucket, pair, bytes }]));
    }
    const places = this.append(live.map(({ bytes }) => bytes));
    if (!places) {
      throw new Error('The disk takes no more of a spill file');
    }
    old.done = offset;
    live.forEach(({ bucket }, at) => (this.places[bucket] = places[at] as number));
    for (const [at, { pair }] of live.entries()) {
      // It may have been taken while the ones before it were used.
      if (this.bucketsOf(this.hashOf(pair[0])).some((bucket) => this.places[bucket] === places[at])) {
        yield pair;
      }
    }
  }

  private append(records: readonly Uint8Array[]): number[] | undefined {
    const { current } = this;
    const all = Buffer.allocUnsafe(records.reduce((sum, { length }) => sum + LENGTH_BYTES + length, 0));
    let end = 0;
    const places = records.map((record) => {
      const place = placeOf(current, current.length + end);
      all.set(record, all.writeUInt32LE(record.length, end));
      end += LENGTH_BYTES + record.length;
      return place;
    });
    if (!current.file.append(all)) {
      return undefined;
    }
    current.length += end;
    return places;
  }

  private read(place: number): { pair: Pair; bytes: Uint8Array } {
    const { file } = place % FILES === this.current.parity ? this.current : (this.old as Log);
    const offset = Math.floor(place / FILES) - 1;
    const length = Buffer.allocUnsafe(LENGTH_BYTES);
    file.read(offset, length);
    const bytes = Buffer.allocUnsafe(length.readUInt32LE());
    file.read(offset + LENGTH_BYTES, bytes);
    return { pair: packr.unpack(bytes) as Pair, bytes };
  }

  private hashOf(key: string): number {
    this.keys.set(key);
    return hashOfRow(this.keys, 0);
  }

  private bucketsOf(hash: number): number[] {
    const { hashes, places } = this;
    const buckets: number[] = [];
    for (let at = hash & (places.length - 1); places[at] !== NEVER_USED; at = (at + 1) & (places.length - 1)) {
      if (hashes[at] === hash && places[at] !== VACATED) {
        buckets.push(at);
      }
    }
    return buckets;
  }

  private enter(hash: number, place: number): void {
    if (4 * this.used >= 3 * this.places.length) {
      this.rehash();
    }
    const { hashes, places } = this;
    let at = hash & (places.length - 1);
    while ((places[at] as number) > 0) {
      at = (at + 1) & (places.length - 1);
    }
    this.used += Number(places[at] === NEVER_USED);
    this.size += 1;
    hashes[at] = hash;
    places[at] = place;
  }

  private rehash(): void {
    const { hashes, places } = this;
    const length = 2 ** Math.ceil(Math.log2(Math.max(MIN_BUCKETS, 2 * this.size)));
    [this.hashes, this.places, this.used, this.size] = [new Int32Array(length), new Float64Array(length), 0, 0];
    places.forEach((place, at) => place > 0 && this.enter(hashes[at] as number, place));
  }
}

function placeOf({ parity }: Log, offset: number): number {
  return FILES * (offset + 1) + parity;
}
