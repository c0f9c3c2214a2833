import { stringify } from 'yaml';

import { MAX_FAULTS } from '../decode/limits';
import { Problem, type DefinitionError } from '../model/api/problem';
import { solutionSchema, type SolutionDefinition, type SolutionSource } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';
import { checkSolution } from '../solution/check';

import { checkSchema } from './schema-faults';
import { YamlSource } from './yaml-source';

export interface ReadDefinition {
  source: SolutionSource;
  definition: SolutionDefinition;
}

function refusal(found: DefinitionError[]): Problem {
  const errors = found.toSorted((a, b) => a.line - b.line || a.column - b.column).slice(0, MAX_FAULTS);
  const first = errors.slice(0, 1).map(({ line, path, message }) => `line ${line}${path && `, ${path}`}: ${message}`);
  const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
  return new Problem(400, `The definition is not valid: ${first}${more}`, { errors });
}

/** Reads and checks YAML or JSON. Throws a Problem whose `errors` give the line, path and cause of each fault. */
export function readDefinition(text: string, sandbox: Sandbox): ReadDefinition {
  const yaml = new YamlSource(text);
  if (yaml.errors.length > 0) {
    throw refusal(yaml.errors);
  }
  if (yaml.data === null) {
    throw refusal([yaml.errorAt([], 'the definition is empty')]);
  }
  const checked = checkSchema(solutionSchema, yaml.data);
  if ('faults' in checked) {
    throw refusal(checked.faults.map(({ path, message, place }) => yaml.errorAt(path, message, place)));
  }
  const faults = checkSolution(checked.output, sandbox);
  if (faults.length > 0) {
    throw refusal(faults.map(({ path, message }) => yaml.errorAt(path, message)));
  }
  return { source: yaml.data as SolutionSource, definition: checked.output };
}

/** A definition that was sent as JSON is shown as YAML. */
export function yamlOf({ text, source }: { text: string; source: SolutionSource }): string {
  return text.trimStart().startsWith('{') ? writeDefinition(source) : text;
}

export function writeDefinition(source: SolutionSource): string {
  return stringify(source, { lineWidth: 0, aliasDuplicateObjects: false });
}
