import { packRows, unpackRows } from '../../state/packed-rows';
import type { Stored } from '../../values/stored';

import { type BoxCodec, Boxes } from './boxes';
import { KeySetLog } from './key-set-log';
import { KeySets } from './key-sets';
import { RecordLists } from './record-lists';
import { RecordLog } from './record-log';

type Content = readonly [numbers: Uint8Array, boxes: ReadonlyArray<readonly Stored[]>, parts: readonly Uint8Array[]];

/** Storage that grows with its entries. */
type GrowingPart = KeySets | RecordLists;

/**
 * Where the accumulators of one table keep their states. Each slot has a row of doubles, so that one event touches one
 * cache line, and may have boxes, sets and lists beside it. Accumulators claim what they need when they are made, and are then
 * cleared, logged, replayed and measured with no code of their own.
 */
export class Cells {
  /** Cell `at` of a slot is `numbers[slot * width + at]`. It is replaced when the table grows. */
  numbers = new Float64Array(0);
  width = 0;
  readonly parts: GrowingPart[] = [];
  private capacity = 0;
  private readonly logs: Array<KeySetLog | RecordLog> = [];
  private readonly boxes: Array<Boxes<unknown>> = [];
  private readonly empty: number[] = [];

  /** Takes the values of an empty state, and returns where in a row they lie. */
  claim(...empty: number[]): number {
    this.width = this.empty.push(...empty);
    return this.width - empty.length;
  }

  claimBoxes<Item>(codec: BoxCodec<Item>): Boxes<Item> {
    const boxes = new Boxes(codec);
    this.boxes.push(boxes);
    return boxes;
  }

  claimSets(counted: boolean): KeySets {
    const sets = new KeySets(counted);
    this.parts.push(sets);
    this.logs.push(new KeySetLog(sets));
    return sets;
  }

  claimLists(): RecordLists {
    const lists = new RecordLists();
    this.parts.push(lists);
    this.logs.push(new RecordLog(lists));
    return lists;
  }

  get bytes(): number {
    let bytes = this.numbers.byteLength;
    for (const boxes of this.boxes) {
      bytes += boxes.bytes;
    }
    for (const part of this.parts) {
      bytes += part.bytes;
    }
    return bytes;
  }

  bytesOf(slot: number): number {
    let bytes = 8 * this.width;
    for (const boxes of this.boxes) {
      bytes += boxes.bytesOf(slot);
    }
    for (const part of this.parts) {
      bytes += part.bytesOf(slot);
    }
    return bytes;
  }

  clear(slot: number): void {
    if (slot >= this.capacity) {
      this.grow(Math.max(slot + 1, Math.ceil(1.5 * this.capacity)));
    }
    const { numbers, width, empty, boxes, parts } = this;
    for (let at = 0; at < width; at++) {
      numbers[slot * width + at] = empty[at] as number;
    }
    for (let index = 0; index < boxes.length; index++) {
      (boxes[index] as Boxes<unknown>).delete(slot);
    }
    for (let index = 0; index < parts.length; index++) {
      (parts[index] as GrowingPart).clear(slot);
    }
  }

  takeChanges(slots: Int32Array): { content: Stored; entries: number } {
    const changes = this.logs.map((log) => log.takeChanges(slots));
    return {
      content: this.withFixed(
        slots,
        changes.map(({ content }) => content)
      ),
      entries: changes.reduce((sum, { entries }) => sum + entries, 0),
    };
  }

  /** Each part numbers its own entries, so that one which grows during a snapshot moves no entry of another. */
  copy(slots: Int32Array, from: number, to: number): Stored {
    return this.withFixed(
      slots,
      this.logs.map((log) => log.copy(slots, from, to))
    );
  }

  replay(content: Stored, slots: Int32Array): number {
    const [bytes, boxes, parts] = content as Content;
    unpackRows(this, bytes, slots);
    this.boxes.forEach((each, index) => each.replay(boxes[index] ?? [], slots));
    return this.logs.reduce((entries, log, index) => entries + log.replay(parts[index] as Uint8Array, slots), 0);
  }

  private grow(capacity: number): void {
    const numbers = new Float64Array(capacity * this.width);
    numbers.set(this.numbers);
    this.numbers = numbers;
    this.capacity = capacity;
    this.parts.forEach((part) => part.grow(capacity));
  }

  private withFixed(slots: Int32Array, parts: readonly Uint8Array[]): Content {
    return [packRows(this, slots), this.boxes.map((boxes) => boxes.copy(slots)), parts];
  }
}
