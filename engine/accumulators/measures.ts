import type { Batch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import type { ValuesDefinition } from '../model/definition/values';
import type { TimeSettings } from '../time/time-values';
import type { IsMissing } from '../values/missing';
import type { Fields } from '../values/value';

import { ArrivalClock } from './arrival-clock';
import { withValuesUsed } from './formulas';
import { type Inputs, InputReaders, type Operands } from './inputs/readers';
import type { Ordering } from './operation';
import { AccumulatorTable } from './table';
import { ValueList } from './value-list';

export type { Inputs, Operands };

export interface MeasuresOptions {
  /** The values' ids by their names, unless the two are the same. */
  ids?: Readonly<Record<string, string>> | undefined;
  /** The stream's, for the times in conditions and formulas. */
  time?: TimeSettings | undefined;
  /** Times are those of arrival. A whole batch shares one, so `first` and `last` must follow the order of the rows. */
  onArrival?: boolean;
  /** For inputs that have no order, such as leaves: among equal times, `first` is the least value and `last` the greatest. */
  tiesByValue?: boolean;
}

/** The `values` of an aggregate, or a KPI. It reads events, and makes the tables that hold their states. */
export class Measures extends ValueList {
  /** The fields of an event that the values read. */
  readonly fields: readonly string[];
  private readonly readers: InputReaders;
  private readonly ordering: Ordering;

  /** Throws a DefinitionFault whose path starts with the value's name. */
  constructor(
    private readonly values: ValuesDefinition,
    private readonly isMissing: IsMissing,
    private readonly options: MeasuresOptions = {}
  ) {
    const { ids = {}, time, onArrival = false, tiesByValue = false } = options;
    super(values, ids, time);
    this.readers = new InputReaders(this.measures, { isMissing, time });
    this.fields = this.readers.fields;
    this.ordering = { arrivals: onArrival ? new ArrivalClock() : undefined, tiesByValue };
  }

  /** Just what the results of these values need. Its tables take this one's saved states through `adoptSaved`. */
  only(names: readonly string[]): Measures {
    const needed = withValuesUsed(names, this.formulas);
    const values = Object.entries(this.values).filter(([name]) => needed.has(name));
    return new Measures(Object.fromEntries(values), this.isMissing, this.options);
  }

  createTable(): AccumulatorTable {
    return new AccumulatorTable(this, this.ordering);
  }

  /** Notes the rows that are rejected, and changes no state. The next call overwrites the result. */
  read(batch: Batch, faults: Faults): Inputs {
    return this.readers.read(batch, faults);
  }

  /** Throws a Rejection, and changes no state. The next call overwrites the list, but its items can be kept. */
  readEvent(event: Fields): Operands {
    return this.readers.readEvent(event);
  }
}
