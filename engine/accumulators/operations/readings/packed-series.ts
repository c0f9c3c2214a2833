import { MAX_UNITS, POWERS } from '../../../values/scaled';

import { LONG, type ReadingSeries } from './reading-series';

/** The low bits of a reading's first number tell what else follows it. */
const HAS_NANOS = 1;
const HAS_SCALE = 2;
const FLAGS = 4;

/** Its time, nanoseconds, scale and value, or the length of its text. */
const MAX_READING_BYTES = 8 + 3 + 1 + 8;

const scratch = Buffer.allocUnsafeSlow(1 << 16);

const zigzag = (number: number): number => (number < 0 ? -2 * number - 1 : 2 * number);
const unzigzag = (number: number): number => (number % 2 === 0 ? number / 2 : -(number + 1) / 2);

function writeVarint(bytes: Buffer, start: number, number: number): number {
  let at = start;
  let rest = number;
  while (rest >= 0x80) {
    const high = Math.floor(rest / 0x80);
    bytes[at++] = rest - 0x80 * high + 0x80;
    rest = high;
  }
  bytes[at] = rest;
  return at + 1;
}

/** The scale in use if the value fits it, and otherwise its least, so that 1.50 is packed as 1.5 is. */
function scaleFor(units: number, scale: number, inUse: number): number {
  if (scale < inUse && inUse !== LONG && Math.abs(units) * (POWERS[inUse - scale] as number) < MAX_UNITS) {
    return inUse;
  }
  let least = scale;
  while (least > 0 && least !== inUse && units % (POWERS[scale - least + 1] as number) === 0) {
    least--;
  }
  return least;
}

function bytesAtMost(series: ReadingSeries, from: number, to: number): number {
  let bytes = MAX_READING_BYTES * (to - from);
  for (let at = from; at < to; at++) {
    bytes += series.scales[at] === LONG ? series.textAt(at).length : 0;
  }
  return bytes;
}

/**
 * The readings from `from` up to `to`, as variable-length numbers: how much each interval differs from the one before,
 * and each value. A steady meter takes two or three bytes a reading, and equal readings give equal bytes.
 */
export function packSeries(series: ReadingSeries, from: number, to: number): Uint8Array {
  const room = bytesAtMost(series, from, to);
  const bytes = room <= scratch.length ? scratch : Buffer.allocUnsafeSlow(room);
  let [end, lastMs, lastInterval, lastUnits, lastScale] = [0, 0, 0, 0, 0];
  for (let at = from; at < to; at++) {
    const ms = series.ms[at] as number;
    const nanos = series.nanos[at] as number;
    const given = series.scales[at] as number;
    let units = series.units[at] as number;
    const scale = given === lastScale || given === LONG ? given : scaleFor(units, given, lastScale);
    const flags = (nanos === 0 ? 0 : HAS_NANOS) + (scale === lastScale ? 0 : HAS_SCALE);
    end = writeVarint(bytes, end, FLAGS * zigzag(ms - lastMs - lastInterval) + flags);
    end = nanos === 0 ? end : writeVarint(bytes, end, nanos);
    if (scale !== lastScale) {
      bytes[end++] = lastScale = scale;
    }
    if (scale === LONG) {
      end = writeVarint(bytes, end, series.textAt(at).length);
      end += bytes.write(series.textAt(at), end, 'latin1');
    } else {
      if (scale !== given) {
        units = scale > given ? units * (POWERS[scale - given] as number) : units / (POWERS[given - scale] as number);
      }
      end = writeVarint(bytes, end, zigzag(units - lastUnits));
      lastUnits = units;
    }
    lastInterval = at === from ? 0 : ms - lastMs;
    lastMs = ms;
  }
  const packed = Buffer.allocUnsafe(end);
  bytes.copy(packed, 0, 0, end);
  return packed;
}

/** Adds the readings to the series. Throws if the bytes are cut short. */
export function unpackSeries(bytes: Uint8Array, series: ReadingSeries): void {
  let at = 0;
  function readVarint(): number {
    let [number, weight] = [0, 1];
    for (; at < bytes.length && (bytes[at] as number) >= 0x80; weight *= 0x80) {
      number += weight * ((bytes[at++] as number) - 0x80);
    }
    if (at >= bytes.length) {
      throw new TypeError('a saved state lacks a part of a reading');
    }
    return number + weight * (bytes[at++] as number);
  }

  for (let ms = 0, interval = 0, units = 0, scale = 0; at < bytes.length;) {
    const isFirst = at === 0;
    const head = readVarint();
    const flags = head % FLAGS;
    interval += unzigzag((head - flags) / FLAGS);
    ms += interval;
    interval = isFirst ? 0 : interval;
    const nanos = flags & HAS_NANOS ? readVarint() : 0;
    scale = flags & HAS_SCALE ? (bytes[at++] as number) : scale;
    series.reserve(1);
    if (scale === LONG) {
      const length = readVarint();
      series.pushLong(ms, nanos, String.fromCharCode(...bytes.subarray(at, (at += length))));
    } else {
      series.push(ms, nanos, (units += unzigzag(readVarint())), scale);
    }
  }
}
