import { batchOf } from '../../batch/batch';
import { Kind } from '../../batch/column';
import { ObjectEvents } from '../../batch/events';
import { Faults } from '../../batch/faults';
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

/** Adds the events as one batch, each to its `slot` or else to 0, and returns why each was rejected. */
export function update(measures, table, events) {
  const batch = batchOfEvents(events);
  const faults = new Faults();
  const inputs = measures.read(batch, faults);
  const rows = batch.rows.filter((row) => faults.reasonFor(row) === undefined);
  const slots = rows.map((row) => events[row].slot ?? 0);
  table.update(inputs, rows, slots, 0, rows.length >> 1, batch.times);
  table.update(inputs, rows, slots, rows.length >> 1, rows.length, batch.times);
  return events.map((_, row) => faults.reasonFor(row));
}

export function filled(measures, events, table = tableOf(measures)) {
  expect(update(measures, table, events).filter(Boolean)).toEqual([]);
  return table;
}
