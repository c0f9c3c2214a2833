import { stringifyJson } from './json';
import type { Fields, Value } from './value';

const MAX_CHARACTERS = 200;
const MAX_FIELDS = 20;

export function excerptOfText(text: string): string {
  const characters = [...text.slice(0, 2 * MAX_CHARACTERS + 2)];
  return characters.length > MAX_CHARACTERS ? `${characters.slice(0, MAX_CHARACTERS).join('')}…` : text;
}

/** The value itself if it is short, and otherwise the start of its text or JSON, ending in an ellipsis. */
export function excerptOf(value: Value): Value {
  const text = typeof value === 'string' ? value : stringifyJson(value);
  const excerpt = excerptOfText(text);
  return excerpt === text ? value : excerpt;
}

/** An excerpt of each of the first fields. */
export function excerptOfFields(fields: Fields): Fields {
  const first = Object.entries(fields).slice(0, MAX_FIELDS);
  return Object.fromEntries(first.map(([name, value]) => [excerptOfText(name), excerptOf(value ?? null)]));
}
