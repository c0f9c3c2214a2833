import type { TimeDefinition } from '../../model/definition/stream';
import { nanosToMs } from '../../time/instant';
import { timeReader } from '../../time/reader';
import { Rejection, asRejection } from '../../values/errors';
import { quote } from '../../values/expect';
import type { Value } from '../../values/value';

/** `maxAhead` guards against senders' clocks. A script may mean the future, as far as 64 bits of nanoseconds hold it. */
const LATEST_MS = Date.UTC(2200, 0, 1);
const END_OF_TIME_MS = 8.64e15;

/** Reads the time that a script gives a record: as the stream's events write theirs, in ISO 8601, or as an epoch time. */
export function recordTimeReader(definition: TimeDefinition): (time: Value) => bigint {
  const readers = [...new Set([definition.format, undefined])].map((format) =>
    timeReader({ ...definition, field: 'time', format }, () => false)
  );
  return (time) => {
    for (const read of readers) {
      try {
        const nanos = read({ time }, END_OF_TIME_MS);
        if (nanosToMs(nanos) < LATEST_MS) {
          return nanos;
        }
      } catch (error) {
        asRejection(error);
      }
    }
    throw new Rejection(
      `the script gave a record the time ${quote(time)}, which is no time from 1700 to 2199; ` +
        "give a Date, ISO 8601, an epoch time, or text in the stream's time.format"
    );
  };
}
