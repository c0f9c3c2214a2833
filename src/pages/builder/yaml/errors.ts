import { checkSchema } from '../../../../engine/formats/schema-faults';
import { YamlSource } from '../../../../engine/formats/yaml-source';
import type { DefinitionError } from '../../../../engine/model/api/problem';
import { solutionSchema } from '../../../../engine/model/definition/solution';

import { conflictsIn } from './merge';

/** The faults that show without the engine: all but those of expressions, scripts and loops. */
export function errorsOf(text: string): DefinitionError[] {
  const conflicts = conflictsIn(text);
  if (conflicts.length > 0) {
    return conflicts.map(({ line }) => ({ line, column: 1, path: '', message: 'you both changed these lines' }));
  }
  const yaml = new YamlSource(text);
  if (yaml.errors.length > 0 || yaml.data === null) {
    return yaml.errors;
  }
  const checked = checkSchema(solutionSchema, yaml.data);
  return 'faults' in checked
    ? checked.faults.map(({ path, message, place }) => yaml.errorAt(path, message, place))
    : [];
}
