import { Column } from '../../batch/column';
import type { Times } from '../../batch/times';
import type { FunctionSettings } from '../../model/definition/functions';
import { didYouMean } from '../../model/suggest';
import { KeyIndex, NO_KEY } from '../../state/key-index';
import { Keys } from '../../state/keys';
import { SplitTime } from '../../time/split-time';
import { type TimeSettings, TimeValues } from '../../time/time-values';
import { asRejection, Rejection } from '../../values/errors';
import { quote, quoteFields } from '../../values/expect';
import { fieldReader } from '../../values/fields';
import { canonicalJson, Grouping } from '../../values/grouping';
import { stringifyJson } from '../../values/json';
import { isAlwaysMissing } from '../../values/missing';
import type { Fields } from '../../values/value';

import { compareVersions, History, type Version } from './history';

type Settings = FunctionSettings['lookup'];

export const NO_ENTRY = -1;

/** The fields that a lookup wants of a table, as an entry for each key, or with `validFrom` for each key and time. */
export class TableIndex {
  /** Why the table cannot serve this lookup, if it cannot. */
  readonly fault: string | undefined;
  /** One for each wanted field, by entry. */
  readonly columns: readonly Column[];
  readonly entries: Fields[] = [];
  private readonly texts: string[] = [];
  /** Gives each key a number. Without a history, that is its entry. */
  private readonly byKey = new KeyIndex();
  private history: History | undefined;

  constructor(settings: Settings, rows: readonly Fields[], time: TimeSettings | undefined) {
    this.fault = missingColumn(settings, rows) ?? this.addRows(settings, rows, time);
    this.columns = settings.fields.map((field) => {
      const column = new Column(this.entries.length);
      column.boxes = this.entries.map(() => null);
      this.entries.forEach((entry, index) => column.set(index, entry[field]));
      return column;
    });
  }

  /** Only a dated table needs the times. */
  find(keys: Keys, row: number, times: Times | undefined): number {
    const key = this.numberOf(keys, row);
    return key === NO_ENTRY || !this.history || !times
      ? key
      : this.history.at(key, times.ms[row] as number, times.nanos[row] as number);
  }

  /** NO_ENTRY has no fields. */
  jsonOf(entry: number): string {
    return entry === NO_ENTRY ? '{}' : (this.texts[entry] ??= stringifyJson(this.entries[entry] as Fields));
  }

  private numberOf(keys: Keys, row: number): number {
    const handle = this.byKey.find(keys, row);
    return handle === NO_KEY ? NO_ENTRY : this.byKey.valueAt(handle);
  }

  /** Returns the first fault. */
  private addRows(settings: Settings, rows: readonly Fields[], time: TimeSettings | undefined): string | undefined {
    const { table, by, fields, validFrom } = settings;
    const readers = fields.map((name) => ({ name, read: fieldReader(name) }));
    const readStart = startReader(validFrom, time);
    const grouping = new Grouping(by);
    const keys = new Keys(grouping);
    const versions: Array<Version & { row: Fields }> = [];
    let keyCount = 0;
    for (const row of rows) {
      try {
        keys.set(grouping.keyOf(row));
      } catch (error) {
        return `a row of the table "${table}" cannot be found by its key: ${asRejection(error).message}`;
      }
      let key = this.numberOf(keys, 0);
      if (key === NO_ENTRY) {
        this.byKey.add(keys, 0, (key = keyCount++));
      }
      try {
        versions.push({ key, from: readStart(row), row });
      } catch (error) {
        return `row ${versions.length + 1} of the table "${table}" has no usable date: ${asRejection(error).message}`;
      }
    }
    const distinct: Version[] = [];
    for (const version of versions.sort(compareVersions)) {
      const wanted = Object.fromEntries(readers.map(({ name, read }) => [name, read(version.row) ?? null]));
      const before = distinct.at(-1);
      if (!before || compareVersions(before, version) !== 0) {
        distinct.push(version);
      } else if (canonicalJson(this.entries.pop()) !== canonicalJson(wanted)) {
        return `the table "${table}" has rows that disagree where ${quoteFields(namingColumns(settings), version.row)}`;
      }
      this.entries.push(wanted);
    }
    this.history = validFrom === undefined ? undefined : new History(distinct);
    return undefined;
  }
}

function namingColumns({ by, validFrom }: Settings): readonly string[] {
  return validFrom === undefined ? by : [...by, validFrom];
}

/** A date with no offset is in the zone of the periods, so that a price from the first of a month is that month's. */
function startReader(column: string | undefined, time: TimeSettings | undefined): (row: Fields) => SplitTime {
  if (column === undefined) {
    const always = new SplitTime();
    always.set(0n);
    return () => always;
  }
  const read = fieldReader(column);
  const times = TimeValues.of(time && { zone: time.zone, format: time.format });
  return (row) => {
    const [value = null, start] = [read(row), new SplitTime()];
    if (isAlwaysMissing(value)) {
      throw new Rejection(`"${column}" is missing`);
    }
    if (!times.read(value, start)) {
      throw new Rejection(
        `"${column}" is ${quote(value)}; write it as 2024-01-31, or as the events' times are written`
      );
    }
    return start;
  };
}

function missingColumn(settings: Settings, rows: readonly Fields[]): string | undefined {
  const { table, fields } = settings;
  const [first] = rows;
  const absent = [...namingColumns(settings), ...fields].find((name) => {
    const read = fieldReader(name);
    return rows.every((row) => read(row) === undefined);
  });
  return first && absent
    ? `the table "${table}" has no column "${absent}"${didYouMean(absent, Object.keys(first))}`
    : undefined;
}
