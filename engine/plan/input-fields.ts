/** What a stream's plan says of the fields that it reads. */
interface Flow {
  readonly definition: { time: { field?: string | undefined } };
  readonly steps: ReadonlyArray<{
    readonly makesResults: boolean;
    readonly function: { journal?: unknown; reads: readonly string[]; sets?: readonly string[] };
  }>;
  readonly branches: readonly Flow[];
  readonly readers: ReadonlyArray<{ readonly fields: readonly string[] }>;
}

/** The fields that must come with the events at one of a stream's functions: something reads them, and nothing before sets them. */
export function inputFields(stream: Flow, from = 0): string[] {
  const read = new Set<string>();
  const set = new Set<string>();
  const note = (fields: ReadonlyArray<string | undefined>): void =>
    fields.forEach((field) => field === undefined || set.has(field) || read.add(field));
  const isTimed = stream.steps.slice(0, from).some((step) => step.function.journal);
  const time = isTimed ? [] : [stream.definition.time.field];

  for (const { makesResults, function: each } of stream.steps.slice(from)) {
    note([...(each.journal ? time : []), ...each.reads]);
    each.sets?.forEach((field) => set.add(field));
    if (makesResults) {
      return [...read];
    }
  }
  note(time);
  note(stream.branches.flatMap((branch) => inputFields(branch)));
  note(stream.readers.flatMap(({ fields }) => fields));
  return [...read];
}
