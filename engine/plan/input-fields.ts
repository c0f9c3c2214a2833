import type { Outline } from './outline';

/** The fields that must come with the events at one of a stream's functions: something reads them, and nothing before sets them. */
export function inputFields(stream: Outline, from = 0): string[] {
  const read = new Set<string>();
  const set = new Set<string>();
  const note = (fields: ReadonlyArray<string | undefined>): void =>
    fields.forEach((field) => field === undefined || set.has(field) || read.add(field));
  const isTimed = stream.steps.slice(0, from).some(({ address }) => address !== undefined);
  const time = isTimed ? [] : [stream.definition.time.field];

  for (const { traits, address, function: each } of stream.steps.slice(from)) {
    note([...(address === undefined ? [] : time), ...each.reads]);
    each.sets?.forEach((field) => set.add(field));
    if (traits.results) {
      return [...read];
    }
  }
  note(time);
  note(stream.branches.flatMap((branch) => inputFields(branch)));
  note(stream.readers.flatMap(({ fields }) => fields));
  return [...read];
}
