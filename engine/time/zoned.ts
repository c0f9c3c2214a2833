import { RequestFault } from '../values/errors';
import { quote } from '../values/expect';

import { isoParser } from './iso';
import { SplitTime, parseText } from './split-time';
import { localOffsets } from './zone';

/** Reads a date or time of ISO 8601, in the zone if it has no offset. Throws a RequestFault for anything else. */
export function parseInstantIn(zone: string, text: string): bigint {
  const time = new SplitTime();
  if (!parseText(isoParser(localOffsets(zone)), text, time)) {
    throw new RequestFault(
      'invalid',
      `${quote(text)} is not a time such as 2024-03-31, 2024-03-31T12:00 or 2024-03-31T12:00:00Z`
    );
  }
  return time.get();
}
