import { fieldsAfter as fieldsAfterFunction, traitsOf } from '../../../../engine/model/definition/functions';
import type { SolutionDefinition } from '../../../../engine/model/definition/solution';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { STREAM_FIELD } from '../../../../engine/model/field-references';
import type { Traits } from '../../../../engine/model/functions/kind';
import { fieldNamesOf, fieldReader, isFields } from '../../../../engine/values/fields';
import type { Fields } from '../../../../engine/values/value';

/** Stands between the name of a list and that of a field of its items. */
const IN_ITEMS = '[].';

const ITEMS_LOOKED_AT = 10;

function parsedIfList(value: unknown): unknown {
  try {
    return typeof value === 'string' && value.startsWith('[') ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The fields of the items in an event's lists, such as `readings[].kwh`. They are offered after an `unnest`. */
export function itemFieldsOf(event: Fields): string[] {
  return fieldNamesOf(event).flatMap((name) => {
    const list = parsedIfList(fieldReader(name)(event));
    const items = Array.isArray(list) ? list.slice(0, ITEMS_LOOKED_AT).filter(isFields) : [];
    return items
      .flatMap((item) => [...fieldNamesOf(item), ...itemFieldsOf(item)])
      .map((inner) => name + IN_ITEMS + inner);
  });
}

function afterFunction(known: readonly string[], traits: Traits): string[] {
  const prefix = `${traits.splits}${IN_ITEMS}`;
  const inner = known.flatMap((field) => (field.startsWith(prefix) ? field.slice(prefix.length) : []));
  return traits.splits === undefined || inner.length === 0
    ? fieldsAfterFunction(traits, known)
    : [...known.filter((field) => field !== traits.splits && !field.startsWith(prefix)), ...inner];
}

/** The streams that events are sent to, on their way to this one: `name` itself, or those that it reads in the end. */
export function headsOf(definition: SolutionDefinition, name: string | undefined): StreamDefinition[] {
  const stream = definition.streams.find((candidate) => candidate.name === name);
  return stream ? [...new Set(stream.from?.flatMap((source) => headsOf(definition, source)) ?? [stream])] : [];
}

/** What the input fields of its heads have become after `depth` functions of a stream. */
export function fieldsAfter(...place: Parameters<typeof knownAfter>): string[] {
  return knownAfter(...place).filter((field) => !field.includes(IN_ITEMS));
}

function knownAfter(
  definition: SolutionDefinition,
  name: string | undefined,
  inputsOf: (head: string | undefined) => readonly string[],
  depth = Infinity
): string[] {
  const { from, functions = [] } = definition.streams.find((candidate) => candidate.name === name) ?? {};
  const inputs = from?.flatMap((source) => knownAfter(definition, source, inputsOf)) ?? inputsOf(name);
  const fields = functions
    .slice(0, depth)
    .map((each) => traitsOf(each, depth === Infinity && each === functions.at(-1)))
    .reduce(afterFunction, inputs);
  return [...new Set([...fields, ...(from && from.length > 1 ? [STREAM_FIELD] : [])])];
}
