import type { Batch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import type { ValuesDefinition } from '../model/definition/values';
import type { IsMissing } from '../values/missing';
import type { Stored } from '../values/stored';
import type { Fields, Value } from '../values/value';

import { ArrivalClock } from './arrival-clock';
import { withValuesUsed } from './formulas';
import { type Inputs, Readers, type Readings } from './inputs/readers';
import { continues } from './measure';
import { Measures as OldMeasures, type States } from './old/measures';
import type { Ordering } from './operation';
import { AccumulatorTable } from './table';
import { ValueList } from './value-list';

export type { Inputs, Readings, States };

export interface MeasuresOptions {
  /** The values' ids by their names, unless the two are the same. */
  ids?: Readonly<Record<string, string>> | undefined;
  /** Times are those of arrival. A whole batch shares one, so `first` and `last` must follow the order of the rows. */
  onArrival?: boolean;
  /** Among equal times, `first` and `last` follow the order of the rows, and not that of the values. */
  tiesInOrder?: boolean;
}

/** The `values` of an aggregate, or a KPI. It reads events, and makes the tables that hold their states. */
export class Measures extends ValueList {
  /** The fields of an event that the values read. */
  readonly fields: readonly string[];
  private readonly readers: Readers;
  private readonly ordering: Ordering;

  /** Throws a DefinitionFault whose path starts with the value's name. */
  constructor(
    private readonly values: ValuesDefinition,
    private readonly isMissing: IsMissing,
    private readonly options: MeasuresOptions = {}
  ) {
    const { ids = {}, onArrival = false, tiesInOrder = false } = options;
    super(values, ids);
    this.readers = new Readers(this.measures, isMissing);
    this.fields = this.readers.fields;
    this.ordering = { arrivals: onArrival ? new ArrivalClock() : undefined, tiesInOrder };
    this.old = new OldMeasures(values, isMissing, options);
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
  read(batch: Batch, faults: Faults): Inputs;
  read(event: Fields): Readings;
  read(batch: Batch | Fields, faults?: Faults): Inputs | Readings {
    return faults ? this.readers.read(batch as Batch, faults) : this.old.read(batch as Fields);
  }

  /** Throws a Rejection, and changes no state. The next call overwrites the list, but its items can be kept. */
  readEvent(event: Fields): Readings {
    return this.readers.readEvent(event);
  }

  // States as arrays, for callers that do not use slots yet.
  private readonly old: OldMeasures;
  get grows(): boolean {
    return this.old.grows;
  }
  get isPlain(): boolean {
    return this.old.isPlain;
  }
  get slots(): number {
    return this.old.slots;
  }
  follow = (states: States): void => this.old.follow(states);
  checkRoom = (states: States, inputs: Readings): void => this.old.checkRoom(states, inputs);
  create = (): States => this.old.create();
  add = (states: States, inputs: Readings, time: bigint): void => this.old.add(states, inputs, time);
  retract = (states: States, inputs: Readings, time: bigint): boolean => this.old.retract(states, inputs, time);
  merge = (into: States, from: States): void => this.old.merge(into, from);
  results = (states: States): Fields => this.old.results(states);
  result = (states: States, name: string): Value => this.old.result(states, name);
  save = (states: States): Stored[] => this.old.save(states);
  load = (stored: Stored): States => this.old.load(stored);
  saveFixed = (states: States): Stored[] => this.old.saveFixed(states);
  takeGrowth = (states: States): Stored | undefined => this.old.takeGrowth(states);
  loadGrown = (fixed: Stored, growths: readonly Stored[]): States => this.old.loadGrown(fixed, growths);
  regrow = (states: States): void => this.old.regrow(states);
  shouldRegrow = (states: States): boolean => this.old.shouldRegrow(states);
  adopt = (previous: Measures, states: States, goesOn = continues): States =>
    this.old.adopt(previous.old, states, goesOn);
}
