import { fieldsAfter as fieldsAfterFunction, traitsOf } from '../../../../engine/model/definition/functions';
import type { SolutionDefinition } from '../../../../engine/model/definition/solution';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { STREAM_FIELD } from '../../../../engine/model/field-references';

/** The streams that events are sent to, on their way to this one: `name` itself, or those that it reads in the end. */
export function headsOf(definition: SolutionDefinition, name: string | undefined): StreamDefinition[] {
  const stream = definition.streams.find((candidate) => candidate.name === name);
  return stream ? [...new Set(stream.from?.flatMap((source) => headsOf(definition, source)) ?? [stream])] : [];
}

/** What the input fields of its heads have become after `depth` functions of a stream. */
export function fieldsAfter(
  definition: SolutionDefinition,
  name: string | undefined,
  inputsOf: (head: string | undefined) => readonly string[],
  depth = Infinity
): string[] {
  const { from, functions = [] } = definition.streams.find((candidate) => candidate.name === name) ?? {};
  const inputs = from?.flatMap((source) => fieldsAfter(definition, source, inputsOf)) ?? inputsOf(name);
  const fields = functions
    .slice(0, depth)
    .map((each) => traitsOf(each, depth === Infinity && each === functions.at(-1)))
    .reduce((known, each) => fieldsAfterFunction(each, known), inputs);
  return [...new Set([...fields, ...(from && from.length > 1 ? [STREAM_FIELD] : [])])];
}
