import { type Events, ObjectEvents } from '../../batch/events';
import { Utf8 } from '../../batch/utf8';
import { BlockWriter } from '../block';
import { BlockEvents } from '../block-events';
import { Byte, endOfLine } from '../bytes';

import { JSON_RECORDS } from './event';
import { JsonScanner } from './scanner';
import { INVALID } from './strings';

/**
 * Events that were kept as `Events.json` gave them: the first `count` lines, at most MAX_ROWS. No limit on input
 * applies to them. The bytes must not change while the events are in use.
 */
export function eventsFromLines(bytes: Uint8Array, count: number, fields: readonly string[]): Events {
  const source = new Utf8(bytes);
  const writer = new BlockWriter(source, fields, { exactRows: count });
  const scanner = new JsonScanner(writer, false);
  for (let row = 0, start = 0; row < count; row++) {
    writer.begin(start);
    let end = scanner.scan(start);
    if (end !== INVALID && (end === bytes.length || bytes[end] === Byte.lineEnd)) {
      writer.add(start, end, row + 1);
    } else {
      end = endOfLine(bytes, start);
      writer.addWhole(start, end, row + 1, JSON_RECORDS.parse(source, start, end));
    }
    start = end + 1;
  }
  const [block] = writer.finish();
  return block ? new BlockEvents(block, source, fields, JSON_RECORDS) : new ObjectEvents([]);
}
