import { Unreadable } from '../batch/unreadable';
import { Problem } from '../model/api/problem';
import type { Fields } from '../values/value';

import { readBody } from './events';
import type { EventFormat } from './format';

/** Reads a reference table. One bad row refuses the whole, since a table with a gap would give wrong matches. */
export function readTable(
  body: Buffer,
  format: EventFormat,
  fields: readonly string[] = [],
  maxRows?: number
): Fields[] {
  const { events } = readBody(body, format, { fields, isTable: true }, maxRows);
  return events.whole().map((row, index) => {
    if (row instanceof Unreadable) {
      throw new Problem(400, `Line ${events.lineOf(index)} of the table cannot be read: ${row.reason}`);
    }
    return row;
  });
}
