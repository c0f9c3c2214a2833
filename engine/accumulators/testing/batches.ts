import { batchOf } from '../../batch/batch';
import { Kind } from '../../batch/column';
import { ObjectEvents } from '../../batch/events';
import { Times } from '../../batch/times';
import { Utf8 } from '../../batch/utf8';

/** Holds text as spans of bytes, as a decoder does. */
class SpannedEvents extends ObjectEvents {
  column(field) {
    const column = super.column(field);
    const pieces = [];
    for (let row = 0, end = 0; row < this.length; row++) {
      const text = column.kinds[row] === Kind.boxed && column.boxes[row];
      if (typeof text === 'string' && text.isWellFormed()) {
        pieces.push(Buffer.from(text));
        column.kinds[row] = Kind.text;
        column.spans.set([end, (end += pieces.at(-1).length)], 2 * row);
      }
    }
    column.source = pieces.length > 0 ? new Utf8(Buffer.concat(pieces)) : column.source;
    return column;
  }
}

/** An event's time is its field `at`, in nanoseconds. */
export function batchOfEvents(events) {
  const times = new Times(events.length);
  events.forEach(({ at = 0 }, row) => times.set(row, BigInt(at)));
  return batchOf(new SpannedEvents(events), times);
}

export function tableOf(measures, slotCount = 1) {
  const table = measures.createTable();
  for (let slot = 0; slot < slotCount; slot++) {
    table.clear(slot);
  }
  return table;
}
