import { type Batch, type TimedBatch, withRows } from '../../batch/batch';
import { Faults, eachSoundRun } from '../../batch/faults';
import type { FunctionSettings } from '../../model/definition/functions';
import { JournaledMap } from '../../state/journaled-map';
import { Grouping, detach } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { Output, Setup, StatefulFunction } from '../operator';

import { Deadband, type Level } from './levels';

/** Passes an event only when its value has moved from the last one that its group passed. */
export class Changes implements StatefulFunction {
  journal: JournaledMap<Level>;
  readonly reads: readonly string[];
  private readonly grouping: Grouping;
  private readonly deadband: Deadband;
  private readonly field: string;

  constructor({ by: listed, field, deadband }: FunctionSettings['changes'], setup: Setup) {
    const by = setup.identityOf().keyOrder ?? listed;
    this.reads = [...by, field];
    this.field = field;
    this.journal = new JournaledMap(setup.stateIdOf(this.reads));
    this.grouping = new Grouping(by);
    this.deadband = new Deadband(field, deadband, setup.isMissing);
  }

  keyOf(data: Fields): string {
    return this.grouping.keyOf(data);
  }

  check(batch: Batch, faults: Faults): void {
    this.read(batch, faults);
  }

  process(batch: TimedBatch, out: Output): void {
    const faults = new Faults();
    const readings = this.read(batch, faults);
    eachSoundRun(batch, faults, out, ({ rows }) => {
      const passing = rows.filter((row) => {
        const [key, level] = readings[row] ?? [];
        if (key === undefined || level === undefined || !this.deadband.hasMoved(this.journal.get(key) ?? null, level)) {
          return false;
        }
        this.journal.set(detach(key), level);
        return true;
      });
      out.countFiltered(rows.length - passing.length);
      out.pass(withRows(batch, passing));
    });
  }

  adopt(previous: this): void {
    this.journal = previous.journal;
  }

  private read({ events, rows }: Batch, faults: Faults): Array<[string, Level | undefined]> {
    const column = events.column(this.field);
    const readings: Array<[string, Level | undefined]> = [];
    for (const row of rows) {
      try {
        readings[row] = [this.keyOf(events.data(row)), this.deadband.read(column.value(row))];
      } catch (error) {
        faults.add(row, error);
      }
    }
    return readings;
  }
}
