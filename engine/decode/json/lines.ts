import { Unreadable } from '../../batch/unreadable';
import type { Fields } from '../../values/value';
import type { BlockWriter } from '../block';
import { Byte, endOfLine, trimmedEnd, trimmedStart } from '../bytes';
import { MAX_EVENT_BYTES } from '../limits';
import type { Syntax } from '../syntax';

import { parseEvent } from './event';
import { JsonScanner } from './scanner';
import { INVALID } from './strings';

function parseLine(record: string): Fields | Unreadable {
  try {
    return parseEvent(record);
  } catch (error) {
    return new Unreadable(record, `the line is not valid JSON: ${(error as Error).message}`);
  }
}

/** One JSON object a line. */
export class NdjsonSyntax implements Syntax {
  line = 1;

  scan(writer: BlockWriter, last: boolean): number {
    const scanner = new JsonScanner(writer, false);
    const { bytes, view } = writer.source;
    const whole = last ? bytes.length : bytes.lastIndexOf(Byte.lineEnd) + 1;
    for (let at = 0; at < whole; this.line++) {
      // Trimming also drops the byte order marks of files that were joined.
      const start = view.getUint8(at) === Byte.openCurly ? at : trimmedStart(bytes, at, endOfLine(bytes, at));
      writer.begin(start);
      const scanned = scanner.scan(start);
      const endsLine = scanned !== INVALID && scanned < whole && view.getUint8(scanned) === Byte.lineEnd;
      const lineEnd = endsLine ? scanned : endOfLine(bytes, start);
      const end = endsLine ? scanned : trimmedEnd(bytes, start, lineEnd);
      if (end - start > MAX_EVENT_BYTES) {
        writer.addOversized(start, end, this.line);
      } else if (end === scanned) {
        writer.add(start, end, this.line);
      } else if (start < end) {
        writer.addWhole(start, end, this.line, parseLine(writer.source.text(start, end)));
      }
      at = lineEnd + 1;
    }
    return whole;
  }
}
