import type { Stream } from '../streams/stream';

import type { Solution } from '../solution/solution';

/** The fields that must come with a stream's events, since something reads them and nothing before it sets them. */
export function inputFields(solution: Solution, stream: Stream): string[] {
  const read = new Set<string>();
  const set = new Set<string>();
  const note = (fields: ReadonlyArray<string | undefined>): void =>
    fields.forEach((field) => field === undefined || set.has(field) || read.add(field));

  for (const [index, { kind, function: each }] of stream.steps.entries()) {
    note([...(each.journal ? [stream.definition.time.field] : []), ...each.reads]);
    each.sets?.forEach((field) => set.add(field));
    if (kind === 'aggregate' || kind === 'script' || (kind === 'window' && index === stream.steps.length - 1)) {
      return [...read];
    }
  }
  note([stream.definition.time.field]);
  note(stream.branches.flatMap((branch) => inputFields(solution, branch)));
  note(stream.readers.flatMap(({ name }) => solution.topology(name).fieldsOf(stream.name)));
  return [...read];
}
