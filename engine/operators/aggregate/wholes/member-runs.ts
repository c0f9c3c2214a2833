import type { TimedBatch } from '../../../batch/batch';
import { joinTime } from '../../../batch/times';
import { STREAM_FIELD } from '../../../model/field-references';
import { keyAlong } from '../../../results/result-key';
import { applySaved, saveValue } from '../../../results/saved-fields';
import { type Archive, CHUNK_WEIGHT } from '../../../state/archive';
import type { Dictionary } from '../../../state/dictionary';
import type { Stored } from '../../../values/stored';
import type { Fields, Value } from '../../../values/value';

import { Filed, hashBy } from './whole';

/** What a run has of each input: its revision, its holder, and its time, counted from that of the first. */
const RUN_FACTS = 4;

/** A few inputs as sessions took them, by the column. `fields` is the number of a list in JSON. */
export type MemberRun = readonly [
  kind: Filed.memberRun,
  fields: number,
  firstMs: number,
  keys: readonly string[],
  facts: readonly number[],
  values: readonly Stored[],
];

/** One revision of an input. Its fields are made only for whoever asks. */
export interface FiledInput {
  key: string;
  revision: number;
  holder: number;
  time: bigint;
  /** Undefined if it has been taken out of its holder. */
  read: (() => Fields) | undefined;
  span?: readonly number[];
}

/** Files each row of the batch under the session that took it. `holders` follows its `rows`. */
export function fileRuns(
  archive: Archive,
  fields: readonly string[],
  batch: TimedBatch,
  holders: readonly number[],
  atMs: number,
  streamIdOf: (name: Value | undefined) => Value | undefined
): void {
  const { events, rows, times } = batch;
  const columns = fields.map((field) => events.column(field));
  const streamAt = fields.indexOf(STREAM_FIELD);
  const [keyColumn, revisions] = [events.column('meta.key'), events.column('meta.revision')];
  const number = archive.dictionary.numberOf(JSON.stringify(fields));
  for (let from = 0; from < rows.length; from += CHUNK_WEIGHT) {
    const firstMs = times.ms[rows[from] as number] as number;
    const span = { fromMs: firstMs, toMs: firstMs };
    const [keys, facts, values]: [string[], number[], Stored[]] = [[], [], []];
    for (let at = from; at < Math.min(rows.length, from + CHUNK_WEIGHT); at++) {
      const row = rows[at] as number;
      const holder = holders[at] as number;
      const ms = times.ms[row] as number;
      // A result that was rejected in format 1, or typed in a mend, may have no key.
      const key = keyAlong(String(keyColumn.value(row) ?? events.column('meta.id').value(row)), batch.trails.via);
      keys.push(key);
      facts.push(Number(revisions.value(row) ?? 1), holder, ms - firstMs, times.nanos[row] as number);
      for (let index = 0; index < columns.length; index++) {
        const value = columns[index]?.value(row);
        values.push(saveValue(index === streamAt ? streamIdOf(value) : value));
      }
      span.fromMs = Math.min(span.fromMs, ms);
      span.toMs = Math.max(span.toMs, ms);
      archive.alias(hashBy.input(key));
      if (at === from || holder !== holders[at - 1]) {
        archive.alias(hashBy.holder(holder));
      }
    }
    archive.put([Filed.memberRun, number, firstMs, keys, facts, values] satisfies MemberRun, span, atMs, keys.length);
  }
}

/** Those that `isWanted` accepts. */
export function inputsIn(
  [, number, firstMs, keys, facts, values]: MemberRun,
  dictionary: Dictionary,
  isWanted: (key: string, holder: number) => boolean
): FiledInput[] {
  const width = values.length / keys.length;
  return keys.flatMap((key, row) => {
    const fact = (at: number): number => facts[row * RUN_FACTS + at] as number;
    if (!isWanted(key, fact(1))) {
      return [];
    }
    const read = (): Fields =>
      applySaved({}, JSON.parse(dictionary.textOf(number)) as string[], values.slice(row * width, (row + 1) * width));
    return { key, revision: fact(0), holder: fact(1), time: joinTime(firstMs + fact(2), fact(3)), read };
  });
}
