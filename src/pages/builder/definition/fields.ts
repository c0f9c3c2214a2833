import { fieldsAfter as fieldsAfterFunction, traitsOf } from '../../../../engine/model/definition/functions';
import type { SolutionDefinition } from '../../../../engine/model/definition/solution';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';

/** A stream, after those whose results it takes. The first is the one that events are sent to. */
export function lineageOf(definition: SolutionDefinition, name: string | undefined): StreamDefinition[] {
  const stream = definition.streams.find((candidate) => candidate.name === name);
  return stream ? [...lineageOf(definition, stream.from), stream] : [];
}

/** What the first stream's input fields have become after `depth` functions of the last. */
export function fieldsAfter(
  lineage: readonly StreamDefinition[],
  inputs: readonly string[],
  depth = Infinity
): string[] {
  const traits = lineage.flatMap(({ functions }, at) =>
    at === lineage.length - 1 && depth !== Infinity
      ? functions.slice(0, depth).map((each) => traitsOf(each))
      : functions.map((each) => traitsOf(each, each === functions.at(-1)))
  );
  const fields = traits.reduce((known, each) => fieldsAfterFunction(each, known), inputs);
  return [...new Set(fields)];
}
