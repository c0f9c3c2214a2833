import BTree from 'sorted-btree';

import type { SpillFile } from '../../state/spill';
import { pack, packr } from '../../values/packing';

import type { LastValues } from './last-values';
import type { ReadingLevel } from './deadband';
import { type ComparedReading, bytesOfReading, comparePositions } from './compared-reading';

/** A merge holds this much of each run. */
const PIECE_BYTES = 64 * 1024;

/** What it takes to know where a piece lies. */
const SPILLED_PIECE_BYTES = 60;

type SavedReading = readonly [
  ms: number,
  nanos: number,
  number: number,
  slot: number,
  level: ReadingLevel,
  json: string,
];

/** Some readings in order: packed, or where that lies in the file. */
type Piece = Uint8Array | readonly [offset: number, length: number];

/** An external merge sort. Without a spill file it keeps everything in memory. */
export class Sorter {
  private readings: ComparedReading[] = [];
  private bytes = 0;
  private readonly runs: Piece[][] = [];
  private file: SpillFile | undefined;
  private fileLength = 0;
  private isDiskFull = false;

  constructor(private readonly groups: LastValues) {}

  add(reading: ComparedReading): void {
    const { groups } = this;
    const bytes = bytesOfReading(reading);
    this.readings.push(reading);
    this.bytes += bytes;
    groups.waitingBytes += bytes;
    if (this.bytes > (groups.spillSpace?.spillAboveBytes ?? Infinity)) {
      this.endRun();
    }
  }

  *sorted(): Generator<ComparedReading> {
    const heads = new BTree<ComparedReading, Iterator<ComparedReading>>(undefined, comparePositions);
    const advance = (run: Iterator<ComparedReading>): unknown => {
      const { done, value } = run.next();
      return done || heads.set(value, run);
    };
    this.runs.forEach((pieces) => advance(this.readingsIn(pieces)));
    advance(this.readings.sort(comparePositions).values());
    for (let first; (first = heads.minKey());) {
      const run = heads.get(first) as Iterator<ComparedReading>;
      heads.delete(first);
      advance(run);
      yield first;
    }
  }

  close(): void {
    this.file?.close();
  }

  private endRun(): void {
    const readings = this.readings.sort(comparePositions);
    const pieces: Piece[] = [];
    for (let from = 0, to = 0; from < readings.length; from = to) {
      for (let bytes = 0; to < readings.length && bytes < PIECE_BYTES; to++) {
        bytes += bytesOfReading(readings[to] as ComparedReading);
      }
      pieces.push(this.spill(pack(readings.slice(from, to).map(saved))));
    }
    this.runs.push(pieces);
    this.groups.waitingBytes += Math.min(PIECE_BYTES, this.bytes) - this.bytes;
    [this.readings, this.bytes] = [[], 0];
  }

  private spill(packed: Uint8Array): Piece {
    const { groups } = this;
    this.file ??= groups.spillSpace?.create();
    this.isDiskFull ||= !this.file?.append(packed);
    groups.waitingBytes += this.isDiskFull ? packed.length : SPILLED_PIECE_BYTES;
    return this.isDiskFull ? packed : [(this.fileLength += packed.length) - packed.length, packed.length];
  }

  private *readingsIn(pieces: readonly Piece[]): Generator<ComparedReading> {
    for (const piece of pieces) {
      const packed = piece instanceof Uint8Array ? piece : Buffer.allocUnsafe(piece[1]);
      if (!(piece instanceof Uint8Array)) {
        this.file?.read(piece[0], packed);
      }
      for (const [ms, nanos, number, slot, level, json] of packr.unpack(packed) as SavedReading[]) {
        yield { ms, nanos, number, group: this.groups.at(slot), level, json, before: null, result: null };
      }
    }
  }
}

function saved({ ms, nanos, number, group, level, json }: ComparedReading): SavedReading {
  return [ms, nanos, number, group.slot, level, json];
}
