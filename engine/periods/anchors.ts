import type { Batch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import { SplitTime } from '../time/split-time';
import { type TimeSettings, TimeValues } from '../time/time-values';
import { Rejection } from '../values/errors';
import { quote } from '../values/expect';
import { fieldReader } from '../values/fields';
import { type IsMissing, isAlwaysMissing } from '../values/missing';
import type { Fields, Value } from '../values/value';

import type { Anchoring } from './periods';

const DATE_LENGTH = '2024-01-31'.length;

const time = new SplitTime();

/** Reads the field that says on which day and time an event's periods start. */
export class AnchorReader {
  readonly fields: readonly string[];
  private readonly readField: (event: Fields) => Value | undefined;
  private readonly times: TimeValues;
  /** Set where times are written in another zone. A date is a day of the periods' own calendar all the same. */
  private readonly dates: TimeValues | undefined;

  constructor(
    private readonly field: string,
    private readonly anchoring: Anchoring,
    settings: TimeSettings,
    private readonly isMissing: IsMissing
  ) {
    const { zone, writtenIn = zone } = settings;
    this.fields = [field];
    this.readField = fieldReader(field);
    this.times = TimeValues.of(settings);
    this.dates = writtenIn === zone ? undefined : TimeValues.of({ zone });
  }

  /** Throws a Rejection. */
  ofEvent(event: Fields): number {
    return this.ofValue(this.readField(event));
  }

  /** Fills in `anchors` by row. */
  read({ events, rows }: Batch, faults: Faults, anchors: Float64Array): void {
    const column = events.column(this.field);
    const mayCutShort = !this.dates && this.isMissing === isAlwaysMissing;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      try {
        const isRead = mayCutShort && this.times.readAt(column, row, time);
        anchors[row] = isRead ? this.anchoring.anchorOf(time.ms) : this.ofValue(column.value(row));
      } catch (error) {
        anchors[row] = 0;
        faults.add(row, error);
      }
    }
  }

  private ofValue(value: Value | undefined): number {
    if (value === undefined || this.isMissing(value)) {
      throw new Rejection(`the anchor "${this.field}" is missing`);
    }
    const isDate = typeof value === 'string' && value.length === DATE_LENGTH && this.dates?.readDate(value, time);
    if (!isDate && !this.times.read(value, time)) {
      throw new Rejection(
        `the anchor "${this.field}" is ${quote(value)}, which is not a date or time such as 2024-01-31 or 2024-01-31T09:30`
      );
    }
    return this.anchoring.anchorOf(time.ms);
  }
}
