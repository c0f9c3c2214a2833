import { Column, Kind } from '../../batch/column';
import type { Events } from '../../batch/events';
import { fieldReader } from '../../values/fields';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

/** The events with others in the place of some. */
export function withRowsReplaced(events: Events, replaced: ReadonlyMap<number, Fields>): Events {
  if (replaced.size === 0) {
    return events;
  }
  const column = (field: string): Column => {
    const [copy, read] = [copyOf(events.column(field)), fieldReader(field)];
    replaced.forEach((data, row) => copy.set(row, read(data)));
    return copy;
  };
  return overlay(events.length, column, (row) => replaced.get(row) ?? events.data(row));
}

/** The events with a field set to false: in all, or only in those that lack it. */
export function withFalse(events: Events, name: string, overwrites: boolean): Events {
  const column = (field: string): Column => {
    if (field !== name) {
      return events.column(field);
    }
    const copy = copyOf(events.column(field));
    copy.kinds.forEach((kind, row) => (overwrites || kind === Kind.absent) && copy.set(row, false));
    return copy;
  };
  const data = (row: number): Fields => {
    const own = events.data(row);
    return overwrites || !(name in own) ? { ...own, [name]: false } : own;
  };
  return overlay(events.length, column, data);
}

function overlay(length: number, columnOf: Events['column'], dataOf: Events['data']): Events {
  const columns = new Map<string, Column>();
  const objects: Fields[] = [];
  const data = (row: number): Fields => (objects[row] ??= dataOf(row));
  return {
    length,
    column(field) {
      const column = columns.get(field) ?? columnOf(field);
      columns.set(field, column);
      return column;
    },
    data,
    json: (row) => stringifyJson(data(row)),
  };
}

function copyOf({ length, source, spans, kinds, scales, boxes }: Column): Column {
  const copy = new Column(length, source);
  // Numbers lie in the same bytes as spans.
  copy.spans.set(spans);
  copy.kinds.set(kinds);
  copy.scales.set(scales);
  copy.boxes = boxes.slice();
  return copy;
}
