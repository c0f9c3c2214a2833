import { removeField, setField } from '../values/fields';
import { parseJson, stringifyJson } from '../values/json';
import type { Stored } from '../values/stored';
import type { Fields, Value } from '../values/value';

/** Quicker than JSON: a plain value is saved as it is, another as JSON in a list, and none as an empty list. */
export function saveValue(value: Value | undefined): Stored {
  if (value === undefined) {
    return [];
  }
  const isPlain = typeof value === 'string' ? value.isWellFormed() : typeof value !== 'object' || value === null;
  return isPlain ? (value as Stored) : [stringifyJson(value)];
}

/** Sets or removes each field, as the saved values say. */
export function applySaved(data: Fields, fields: readonly string[], values: readonly Stored[]): Fields {
  fields.forEach((field, index) => {
    const value = values[index] as Stored;
    if (!Array.isArray(value)) {
      setField(data, field, value as Value);
    } else if (value.length > 0) {
      setField(data, field, parseJson(value[0] as string));
    } else {
      removeField(data, field);
    }
  });
  return data;
}
