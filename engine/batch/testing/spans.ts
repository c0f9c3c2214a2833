import { fieldReader } from '../../values/fields';
import { stringifyJson } from '../../values/json';
import { Column, Kind } from '../column';
import { Utf8 } from '../utf8';

/** Events whose columns are as a decoder makes them: text is a span of bytes, and a number may end in zeros. */
export function spanEvents(objects) {
  const column = (field) => {
    const values = objects.map(fieldReader(field));
    const isSpan = (value) => typeof value === 'string' && value.isWellFormed();
    const texts = values.map((value) => Buffer.from(isSpan(value) ? value : ''));
    const made = new Column(objects.length, new Utf8(Buffer.concat(texts)));
    let at = 0;
    values.forEach((value, row) => {
      made.set(row, value);
      if (isSpan(value)) {
        made.kinds[row] = Kind.text;
        made.spans.set([at, (at += texts[row].length)], 2 * row);
      } else if (made.kinds[row] === Kind.number && row % 3 === 1 && Math.abs(made.units[row]) < 1e13) {
        const zeros = Math.min(2, 22 - made.scales[row]);
        made.units[row] *= 10 ** zeros;
        made.scales[row] += zeros;
      }
    });
    return made;
  };
  const columns = new Map();
  return {
    length: objects.length,
    column: (field) => columns.get(field) ?? columns.set(field, column(field)).get(field),
    data: (row) => objects[row],
    json: (row) => stringifyJson(objects[row]),
  };
}
