import { asNumeric, isNumeric, numberText } from '../values/numbers';
import type { Value } from '../values/value';

import type { LocalOffsets } from './civil';
import { Epoch, MILLISECOND_PLACES, SECOND_PLACES } from './epoch';
import { formatParser } from './format';
import { isoParser, spellsIso } from './iso';
import { parseText, SplitTime, type TimeParser } from './split-time';

/** How a stream's times are written: as dates, as counts since 1970, or either way. */
export class Notation {
  readonly parseDate: TimeParser | undefined;
  readonly epoch: Epoch | undefined;

  /** Throws a DefinitionFault. */
  constructor(
    private readonly format: string | undefined,
    offsets: LocalOffsets
  ) {
    if (format === undefined) {
      this.parseDate = isoParser(offsets);
      this.epoch = new Epoch();
    } else if (format === 'X' || format === 'x') {
      this.epoch = new Epoch(format === 'X' ? SECOND_PLACES : MILLISECOND_PLACES);
    } else {
      this.parseDate = formatParser(format, offsets);
    }
  }

  /** False if the value is no time. */
  read(value: Value, time: SplitTime): boolean {
    const { parseDate, epoch } = this;
    const text = typeof value === 'string' ? value.trim() : !epoch && isNumeric(value) ? numberText(value) : undefined;
    if (parseDate && text !== undefined && parseText(parseDate, text, time)) {
      return true;
    }
    const count = asNumeric(text ?? value);
    return epoch !== undefined && count !== undefined && epoch.read(count, time);
  }

  whyNot(value: Value): string {
    if (this.format !== undefined) {
      return `is not a time in the time.format "${this.format}"`;
    }
    if (asNumeric(value) !== undefined) {
      return 'is no epoch time from 2001 to 2286; set time.format, such as X for seconds, x for milliseconds or YYYYMMDD';
    }
    const text = typeof value === 'string' ? value.trim() : '';
    if (parseText(spellsIso, text, new SplitTime())) {
      return 'is not on the calendar';
    }
    const separator = /^\d{1,2}([./-])\d{1,2}\1\d{2,4}\b/.exec(text)?.[1];
    if (separator === undefined) {
      return 'is neither ISO 8601 nor an epoch time; set time.format to say how it is written';
    }
    const orders = ['D/M/YYYY H:mm', 'M/D/YYYY H:mm'].join(' or ').replaceAll('/', separator);
    return `could have the day or the month first; set time.format, such as ${orders}`;
  }
}
