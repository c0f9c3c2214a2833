import { z } from 'zod';

import { MAX_FAULTS } from '../decode/limits';
import { quoted } from '../decode/text';
import { didYouMean } from '../model/suggest';
import type { DefinitionPath } from '../values/errors';

export interface SchemaFault {
  path: DefinitionPath;
  message: string;
  place?: 'key';
  /** Where other faults follow from this one. */
  explains?: DefinitionPath[];
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

function shown(value: unknown): string {
  if (typeof value === 'object') {
    return value === null ? 'nothing' : (TYPE_NAMES[Array.isArray(value) ? 'array' : 'object'] ?? '');
  }
  return typeof value === 'string' ? quoted(value) : String(value);
}

function unknownKey(holder: DefinitionPath, key: string, known: readonly string[]): SchemaFault {
  const hint = didYouMean(key, known);
  const meant = known.filter((name) => hint.includes(`"${name}"`));
  return {
    path: [...holder, key],
    message: `unknown key ${quoted(key)}${hint || `; expected ${known.join(', ')}`}`,
    place: 'key',
    explains: meant.flatMap((name) => [holder, [...holder, name]]),
  };
}

/** Checks data against a schema, and words each fault for someone who wrote YAML and has not seen the schema. */
export function checkSchema<Schema extends z.ZodType>(
  schema: Schema,
  data: unknown
): { output: z.output<Schema> } | { faults: SchemaFault[] } {
  const parsed = schema.safeParse(data, { error: messageOf, reportInput: true });
  if (parsed.success) {
    return { output: parsed.data };
  }
  const faults = parsed.error.issues.slice(0, MAX_FAULTS).flatMap(faultsOf);
  // A misspelt key also leaves the right one missing, which is not worth saying twice.
  const explained = new Set(faults.flatMap(({ explains = [] }) => explains.map((path) => JSON.stringify(path))));
  return { faults: faults.filter(({ path }) => !explained.has(JSON.stringify(path))) };
}

function faultsOf(issue: z.core.$ZodIssue): SchemaFault[] {
  const path = issue.path as DefinitionPath;
  if (issue.code === 'unrecognized_keys') {
    const known = issue.message.split('\n');
    return issue.keys.slice(0, MAX_FAULTS).map((key) => unknownKey(path, key, known));
  }
  const isAbsent = issue.input === undefined && issue.code !== 'custom';
  return [{ path, message: isAbsent ? `"${path.at(-1)}" is required` : issue.message }];
}

function messageOf(issue: z.core.$ZodRawIssue): string | undefined {
  const { input } = issue;
  switch (issue.code) {
    case 'unrecognized_keys':
      // Only here is the object's schema at hand; `faultsOf` makes a message for each key from its keys.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join('\n') : undefined;
    case 'invalid_type': {
      const needsQuotes = issue.expected === 'string' && typeof input !== 'object';
      const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
      return `expected ${expected}, but found ${shown(input)}${needsQuotes ? '; put it in quotes' : ''}`;
    }
    case 'invalid_value': {
      const allowed = issue.values.map(String);
      const hint = typeof input === 'string' && input.length > 1 ? didYouMean(input, allowed) : '';
      return `${shown(input)} is not allowed${hint || `; expected ${allowed.map(quoted).join(', ')}`}`;
    }
    default:
      return undefined;
  }
}
