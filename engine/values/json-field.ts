import { Rejection } from './errors';
import { quote } from './expect';
import { parseJson } from './json';
import { nestsDeeperThan } from './json-depth';
import type { Value } from './value';

const MAX_DEPTH = 32;

/** A value that is no text has been parsed already, as in a JSON file that holds what a CSV file would quote. */
export function parsedField(value: Value, subject: string): Value {
  if (typeof value !== 'string') {
    return value;
  }
  if (nestsDeeperThan(value, MAX_DEPTH)) {
    throw new Rejection(`${subject} nests more than ${MAX_DEPTH} levels deep`);
  }
  try {
    return parseJson(value);
  } catch {
    throw new Rejection(`${subject} is ${quote(value)}, which is not JSON`);
  }
}
