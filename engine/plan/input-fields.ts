import { STREAM_FIELD } from '../model/field-references';

import type { Outline } from './outline';
import { isTimeAhead, isTimeInItems } from './time-reading';

/** The fields that must come with the events at one of a stream's functions: something reads them, and nothing before sets them. */
export function inputFields(stream: Outline, from = 0): string[] {
  return fieldsRead(stream, from, false, (branch) => inputFields(branch));
}

/** Those whose absence is likely a mistake. What is read of several streams may come from any of them, and after an `unnest` from the items. */
export function expectedFields(stream: Outline): string[] {
  return fieldsRead(stream, 0, true, (branch) =>
    branch.sources.length > 1 ? [] : expectedFields(branch).filter((field) => field !== STREAM_FIELD)
  );
}

/** What a stream reads of its events, and which of that they may well lack. */
export interface Needs {
  fields: string[];
  optional: string[];
}

export function needsOf(stream: Outline): Needs {
  const [fields, expected] = [inputFields(stream), expectedFields(stream)];
  // A reader looks for the time field even where a map makes it.
  const sought = new Set([...fields, stream.definition.time.field ?? []].flat());
  return { fields, optional: [...sought].filter((field) => !expected.includes(field)) };
}

function fieldsRead(
  stream: Outline,
  from: number,
  onlyExpected: boolean,
  readBy: (branch: Outline) => string[]
): string[] {
  const read = new Set<string>();
  const set = new Set<string>();
  // A path into what a map has made may also be a column's whole name, so it is read, but not expected.
  const isMade = (field: string): boolean =>
    set.has(field) || (onlyExpected && [...set].some((outer) => field.startsWith(`${outer}.`)));
  const note = (fields: ReadonlyArray<string | undefined>): void =>
    fields.forEach((field) => field === undefined || isMade(field) || read.add(field));
  const isTimed = !isTimeAhead(stream, from) || (onlyExpected && isTimeInItems(stream, from));
  const time = isTimed ? [] : [stream.definition.time.field];

  for (const { traits, address, function: each } of stream.steps.slice(from)) {
    note([...(address === undefined ? [] : time), ...each.reads]);
    each.sets?.forEach((field) => set.add(field));
    if (traits.results || (onlyExpected && traits.splits !== undefined)) {
      return [...read];
    }
  }
  note(time);
  note(stream.branches.flatMap(readBy));
  note(stream.readers.flatMap(({ fields }) => fields));
  return [...read];
}
