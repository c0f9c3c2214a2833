import { parseObject, stringifyJson } from '../../data/json';

export type Group = Record<string, unknown>;

/** A group filter is a JSON object, in the URL as in the API. The engine refuses a text that is none. */
export function parseGroup(text: string | undefined): Group {
  return parseObject(text ?? '') ?? {};
}

export function stringifyGroup(group: Group): string | undefined {
  return Object.values(group).some((value) => value !== undefined) ? stringifyJson(group) : undefined;
}

/** The part of a filter that is on these fields, and the names of its other fields. */
export function splitGroup(
  text: string | undefined,
  fields: readonly string[]
): { group: string | undefined; others: string[] } {
  const others = Object.keys(parseGroup(text)).filter((field) => !fields.includes(field));
  return { group: others.reduce((rest, field) => withGroupValue(rest, field, undefined), text), others };
}

/** The filter with one field set, or removed if `value` is undefined. */
export function withGroupValue(text: string | undefined, field: string, value: unknown): string | undefined {
  return stringifyGroup({ ...parseGroup(text), [field]: value });
}
