import { stringifyJson } from '../data/json';

/** Text as it is; anything else as JSON, numbers with all their digits. */
export function valueText(value: unknown): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

const SHORT_LENGTH = 60;

/** For a title or a sentence. */
export function shorten(text: string): string {
  const characters = [...text.slice(0, 2 * SHORT_LENGTH + 2)];
  return characters.length > SHORT_LENGTH ? `${characters.slice(0, SHORT_LENGTH).join('')}…` : text;
}

/** Such as "carrier = UA, origin = EWR". */
export function groupText(group: Record<string, unknown>): string {
  return Object.entries(group)
    .map(([field, value]) => `${field} = ${shorten(valueText(value))}`)
    .join(', ');
}

/** Whether one of the texts holds `search`, in any letter case. */
export function matchesSearch(search: string | undefined, ...texts: string[]): boolean {
  const wanted = search?.trim().toLowerCase() ?? '';
  return texts.some((text) => text.toLowerCase().includes(wanted));
}

/** A message of the engine's, which may lack its capital and its full stop. */
export function asSentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, '')}.`;
}
