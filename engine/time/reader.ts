import type { TimeDefinition } from '../model/definition/stream';
import { durationMs } from '../model/duration';
import { Rejection, within } from '../values/errors';
import { quote } from '../values/expect';
import { fieldReader } from '../values/fields';
import type { IsMissing } from '../values/missing';
import { asNumeric, isNumeric, numberText } from '../values/numbers';
import type { Fields, Value } from '../values/value';

import { civilToNanos, type LocalOffsets } from './civil';
import { guessEpoch } from './epoch';
import { formatParser } from './format';
import { msToNanos, parseInstant } from './instant';
import { parseIso } from './iso';
import { checkZone, localOffsets } from './zone';

/** Throws a Rejection if the event has no usable time. */
export type TimeReader = (event: Fields, nowMs: number) => bigint;

interface Notation {
  read(value: Value): bigint | undefined;
  whyNot(value: Value): string;
}

/** Nanoseconds since 1970 are stored in 64 bits, which reach back to 1677. */
const EARLIEST = parseInstant('1700-01-01');

const DAY_AND_MONTH = /^\d{1,2}([./-])\d{1,2}\1\d{2,4}\b/;

export function timeReader(time: TimeDefinition, isMissing: IsMissing): TimeReader {
  const { field, format, zone, maxAhead } = time;
  within(['zone'], () => checkZone(zone));
  const offsets = localOffsets(zone);
  const notation = format === undefined ? standard(offsets) : within(['format'], () => formatted(format, offsets));
  if (field === undefined) {
    return clockAhead(0);
  }
  const read = fieldReader(field);
  const latest = clockAhead(durationMs(maxAhead));
  const rejection = (value: Value, why: string): Rejection =>
    new Rejection(`the time "${field}" is ${quote(value)}, which ${why}`);

  return (event, nowMs) => {
    const value = read(event);
    if (value === undefined || isMissing(value)) {
      throw new Rejection(`the time "${field}" is missing`);
    }
    const nanos = notation.read(typeof value === 'string' ? value.trim() : value);
    if (nanos === undefined) {
      throw rejection(value, notation.whyNot(value));
    }
    if (nanos > latest(event, nowMs)) {
      throw rejection(value, `is more than ${maxAhead} in the future (time.maxAhead)`);
    }
    if (nanos < EARLIEST) {
      throw rejection(value, 'is before the year 1700');
    }
    return nanos;
  };
}

/** A whole batch has one `nowMs`, so it is converted once. */
function clockAhead(aheadMs: number): TimeReader {
  let knownMs = NaN;
  let nanos = 0n;
  return (_event, nowMs) => {
    if (nowMs !== knownMs) {
      knownMs = nowMs;
      nanos = msToNanos(nowMs + aheadMs);
    }
    return nanos;
  };
}

function standard(offsets: LocalOffsets): Notation {
  return {
    read(value) {
      const civil = typeof value === 'string' ? parseIso(value) : undefined;
      if (civil) {
        return civilToNanos(civil, offsets);
      }
      const count = asNumeric(value);
      return count === undefined ? undefined : guessEpoch(count);
    },
    whyNot(value) {
      if (asNumeric(value) !== undefined) {
        return 'is no epoch time from 2001 to 2286; set time.format, such as X for seconds, x for milliseconds or YYYYMMDD';
      }
      const text = typeof value === 'string' ? value.trim() : '';
      if (parseIso(text)) {
        return 'is not on the calendar';
      }
      const separator = DAY_AND_MONTH.exec(text)?.[1];
      if (separator === undefined) {
        return 'is neither ISO 8601 nor an epoch time; set time.format to say how it is written';
      }
      const orders = ['D/M/YYYY H:mm', 'M/D/YYYY H:mm'].join(' or ').replaceAll('/', separator);
      return `could have the day or the month first; set time.format, such as ${orders}`;
    },
  };
}

function formatted(format: string, offsets: LocalOffsets): Notation {
  const parse = formatParser(format, offsets);
  return {
    read(value) {
      const text = isNumeric(value) ? numberText(value) : value;
      return typeof text === 'string' ? parse(text) : undefined;
    },
    whyNot: () => `is not a time in the time.format "${format}"`,
  };
}
