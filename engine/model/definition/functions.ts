import { z } from 'zod';

import { AGGREGATE } from '../functions/aggregate';
import { CHANGES } from '../functions/changes';
import { DEDUPLICATE } from '../functions/deduplicate';
import { FILTER } from '../functions/filter';
import { type Kind, NO_TRAITS, type Traits } from '../functions/kind';
import { LOOKUP } from '../functions/lookup';
import { MAP } from '../functions/map';
import { REQUIRE } from '../functions/require';
import { SCRIPT } from '../functions/script';
import { UNNEST } from '../functions/unnest';
import { WINDOW } from '../functions/window';

import { nameSchema, renamedFromSchema } from './common';

/** In the order of the builder's menu. */
export const KINDS = {
  aggregate: AGGREGATE,
  window: WINDOW,
  filter: FILTER,
  require: REQUIRE,
  map: MAP,
  lookup: LOOKUP,
  unnest: UNNEST,
  deduplicate: DEDUPLICATE,
  changes: CHANGES,
  script: SCRIPT,
};

const settingsSchema = z.strictObject(
  Object.fromEntries(Object.entries(KINDS).map(([name, { schema }]) => [name, schema])) as {
    [Name in keyof typeof KINDS]: (typeof KINDS)[Name]['schema'];
  }
);

export type FunctionSettings = z.output<typeof settingsSchema>;
export type FunctionKind = keyof FunctionSettings;

export const FUNCTION_KINDS = settingsSchema.keyof().options;

export const functionSchema = z
  .strictObject({ name: nameSchema, renamedFrom: renamedFromSchema, ...settingsSchema.partial().shape })
  .superRefine((definition, context) => {
    const [first, second] = FUNCTION_KINDS.filter((kind) => definition[kind] !== undefined);
    if (first === undefined) {
      context.addIssue({ code: 'custom', message: `a function needs one of ${FUNCTION_KINDS.join(', ')}` });
    } else if (second !== undefined) {
      const message = `a function does one thing: give "${first}" and "${second}" a function each`;
      context.addIssue({ code: 'custom', path: [second], message });
    }
  });

export type FunctionDefinition = z.output<typeof functionSchema>;

export function kindOf(definition: Partial<Record<FunctionKind, unknown>>): FunctionKind {
  const kind = FUNCTION_KINDS.find((candidate) => definition[candidate] !== undefined);
  if (kind === undefined) {
    throw new Error('The function has no settings of any kind');
  }
  return kind;
}

/** A function's kind, with the settings that go with it. */
export function describe(definition: FunctionDefinition): { kind: Kind; settings: unknown } {
  const name = kindOf(definition);
  return { kind: KINDS[name], settings: definition[name] };
}

/** `isLast`: no function follows it in its stream. */
export function traitsOf(definition: FunctionDefinition, isLast = false): Traits {
  const { kind, settings } = describe(definition);
  return { ...NO_TRAITS, ...kind.traits(settings, isLast) };
}

/** The function once the fields that it reads have new names, which `renames` gives by their old ones. */
export function withInputsRenamed(
  definition: FunctionDefinition,
  renames: ReadonlyMap<string, string>
): FunctionDefinition {
  const { kind, settings } = describe(definition);
  return { ...definition, [kindOf(definition)]: kind.withInputsRenamed?.(settings, renames) ?? settings };
}

/** The names of what leaves a function, given those of what reaches it. */
export function fieldsAfter({ keyFields, results, sets, removes }: Traits, fields: readonly string[]): string[] {
  return results
    ? [...keyFields, ...Object.keys(results.values), ...results.otherFields, 'meta.count', 'meta.start', 'meta.end']
    : [...fields, ...sets].filter((field) => !removes.includes(field));
}
