import { closeSync, openSync, readSync, writeSync } from 'node:fs';

export const BATCH_SIZE = 1000;
export const FIRST_EVENT_MS = Date.UTC(2024, 5, 1);

/** Every line has this length, so a batch is a range of the file. */
const LINE_BYTES = 150;
const REGIONS = ['eu-west', 'eu-east', 'us-west', 'us-east'];

export const VALUES = {
  count: { op: 'count' },
  sum: { op: 'sum', field: 'bytes' },
  min: { op: 'min', field: 'bytes' },
  max: { op: 'max', field: 'bytes' },
} as const;

export function keyOf(number: number): string {
  return `device-${String(number).padStart(8, '0')}`;
}

export function scrambled(number: number): number {
  const once = Math.imul(number ^ (number >>> 16), 0x45d9f3b);
  const twice = Math.imul(once ^ (once >>> 16), 0x45d9f3b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** The first `keys` events name each key once, and the rest pick one at random. */
export function readingAt(index: number, keys: number): { key: number; bytes: number } {
  const random = scrambled(index);
  return { key: index < keys ? index : random % keys, bytes: 10_000 + (scrambled(random) % 90_000) };
}

/** By default events are a millisecond apart. */
export function lineOf(index: number, keys: number, timeMs = FIRST_EVENT_MS + index, value?: number): string {
  const random = scrambled(index);
  const { key, bytes } = readingAt(index, keys);
  const id = String(index).padStart(10, '0');
  const fields = `"id":"e-${id}","key":"${keyOf(key)}","ts":${timeMs},"bytes":${value ?? bytes}`;
  return `${`{${fields},"region":"${REGIONS[random % 4]}","status":200,"path":"/v1/objects/`.padEnd(LINE_BYTES - 3, 'x')}"}\n`;
}

export function batchOf(number: number, line: (index: number) => string): Buffer {
  return Buffer.from(Array.from({ length: BATCH_SIZE }, (_, offset) => line(number * BATCH_SIZE + offset)).join(''));
}

export function writeEvents(file: string, count: number, keys: number): void {
  writeLines(file, count, (index) => lineOf(index, keys));
}

export function writeLines(file: string, count: number, line: (index: number) => string): void {
  const descriptor = openSync(file, 'w');
  for (let number = 0; number < count / BATCH_SIZE; number += 1) {
    writeSync(descriptor, batchOf(number, line));
  }
  closeSync(descriptor);
}

/** The file's events from `from` up to `to`. */
export function* batchesOf(file: string, from: number, to: number): Generator<Buffer> {
  const descriptor = openSync(file, 'r');
  try {
    for (let index = from; index < to; index += BATCH_SIZE) {
      const batch = Buffer.allocUnsafe(BATCH_SIZE * LINE_BYTES);
      readSync(descriptor, batch, { position: index * LINE_BYTES });
      yield batch;
    }
  } finally {
    closeSync(descriptor);
  }
}
