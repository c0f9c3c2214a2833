import { Unreadable } from '../batch/unreadable';
import type { Fields } from '../values/value';

import { parseEvent } from './json-event';
import type { Syntax, TakeRecord } from './syntax';

/** One JSON object a line. */
export class NdjsonSyntax implements Syntax {
  line = 1;

  cut(text: string, last: boolean, take: TakeRecord): number {
    const whole = last ? text.length : text.lastIndexOf('\n') + 1;
    for (let start = 0; start < whole; this.line++) {
      const lineEnd = text.indexOf('\n', start);
      const end = lineEnd < 0 ? whole : lineEnd;
      // Trimming also drops the byte order marks of files that were joined.
      const record = text.slice(start, end).trim();
      if (record !== '') {
        take(record, this.line);
      }
      start = end + 1;
    }
    return whole;
  }

  read(record: string): Fields | Unreadable {
    try {
      return parseEvent(record);
    } catch (error) {
      return new Unreadable(record, `the line is not valid JSON: ${(error as Error).message}`);
    }
  }

  assemble(records: readonly string[]): string {
    return records.join('\n');
  }
}
