import { isFields } from './fields';
import type { Value } from './value';

/** Roughly that of its JSON. */
export function lengthOf(value: Value): number {
  if (typeof value !== 'object') {
    return typeof value === 'string' ? value.length : 4;
  }
  if (Array.isArray(value)) {
    return value.reduce((sum: number, item) => sum + 2 + lengthOf(item), 0);
  }
  return isFields(value) ? lengthOf(Object.keys(value)) + lengthOf(Object.values(value)) : 4;
}
