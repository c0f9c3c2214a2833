import type { Column } from '../../batch/column';
import type { Events } from '../../batch/events';
import { asRejection } from '../../values/errors';
import { setField } from '../../values/fields';
import { lengthOf } from '../../values/length';
import type { Fields, Value } from '../../values/value';

import { Memo } from './memo';
import { isTooLongToHold, UNDECIDED, type Vector } from './vector';

/** Every level of an expression may hold a column of texts, so past this length the other rows are left undecided. */
const MAX_HELD_LENGTH = 2 ** 18;

/** Some fields of one row after another, as an object, for which no event need be made whole. */
export class RowFields {
  readonly columns: Column[];
  private readonly fields: Fields = {};

  constructor(
    private readonly names: readonly string[],
    events: Events
  ) {
    this.columns = names.map((name) => events.column(name));
    // Once it is the object's own, even `__proto__` can be assigned.
    names.forEach((name) => setField(this.fields, name, null));
  }

  /** A path is held under its whole name, where a reader looks first. */
  at(row: number): Fields {
    const { names, columns, fields } = this;
    for (let index = 0; index < names.length; index++) {
      fields[names[index] as string] = (columns[index] as Column).value(row) ?? null;
    }
    return fields;
  }
}

/** The vector of a term that has no shortcut: it is evaluated row by row, but only once for the same inputs. */
export function rowWise(names: readonly string[], evaluate: (fields: Fields) => Value): Vector {
  let memo: Memo | undefined;
  return (events, rows, out) => {
    const fields = new RowFields(names, events);
    const isWorthIt = (memo ??= new Memo()).isWorthTrying(rows.length);
    for (let at = 0, held = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      if (held > MAX_HELD_LENGTH) {
        out.kinds[row] = UNDECIDED;
        continue;
      }
      let value = isWorthIt ? memo.recall(fields.columns, row) : undefined;
      if (value === undefined) {
        try {
          value = evaluate(fields.at(row));
        } catch (error) {
          asRejection(error);
          out.kinds[row] = UNDECIDED;
          continue;
        }
        if (isWorthIt) {
          memo.keep(value);
        }
      }
      if (isTooLongToHold(value)) {
        out.kinds[row] = UNDECIDED;
      } else {
        out.set(row, value);
        held += lengthOf(value);
      }
    }
    return out;
  };
}
