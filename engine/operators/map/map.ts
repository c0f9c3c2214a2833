import { rowByRow } from '../row-by-row';
import { DefinitionFault, Rejection, within } from '../../values/errors';
import { compileExpression } from '../../expressions/compile';
import { stepAppender } from '../../results/recipe';
import { isFields, setField } from '../../values/fields';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import type { PlainFunction, Setup } from '../operator';

export type MapDefinition = Record<string, string | null>;

interface Mapping {
  reads: string[];
  sets: string[];
  apply(data: Fields): Fields;
}

/** Copies of a large value cost nothing until they are written out, so they are counted as they are made. */
const MAX_MAPPED_LENGTH = 4 * 1024 * 1024;
const SMALL_VALUE_LENGTH = 256;

/** Roughly that of its JSON. */
function lengthOf(value: Value): number {
  if (typeof value === 'string') {
    return value.length;
  }
  if (Array.isArray(value)) {
    return value.reduce((sum: number, item) => sum + 2 + lengthOf(item), 0);
  }
  return isFields(value) ? lengthOf(Object.keys(value)) + lengthOf(Object.values(value)) : 4;
}

/** Fields are set in the order written, so an expression can read the ones above it. */
export function compileMap(definition: MapDefinition, isMissing: IsMissing): Mapping {
  const assignments = Object.entries(definition).map(([field, source]) => ({
    field,
    expression: source === null ? null : within([field], () => compileExpression(source, { isMissing })),
  }));
  return {
    reads: assignments.flatMap(({ expression }, index) =>
      (expression?.fields ?? []).filter((read) => !assignments.slice(0, index).some(({ field }) => field === read))
    ),
    sets: Object.keys(definition),
    apply(data) {
      const mapped = { ...data };
      let length: number | undefined;
      for (const { field, expression } of assignments) {
        if (expression === null) {
          removeField(mapped, field);
          continue;
        }
        const value = expression.evaluate(mapped);
        const added = lengthOf(value);
        if (added > SMALL_VALUE_LENGTH && (length = (length ?? lengthOf(data)) + added) > MAX_MAPPED_LENGTH) {
          throw new Rejection(`with "${field}" it would be longer than ${MAX_MAPPED_LENGTH / 2 ** 20} MiB`);
        }
        setField(mapped, field, value);
      }
      return mapped;
    },
  };
}

/** Copies the nested objects that it changes, since they are shared. */
function removeField(fields: Fields, name: string): void {
  const [outerName = '', ...path] = name.split('.');
  const outer = fields[outerName];
  if (Object.hasOwn(fields, name)) {
    delete fields[name];
  } else if (Object.hasOwn(fields, outerName) && isFields(outer)) {
    const copy = { ...outer };
    removeField(copy, path.join('.'));
    setField(fields, outerName, copy);
  }
}

export function protectMeta(fields: readonly string[], { upstream }: Setup): void {
  if (upstream.hasMeta && fields.some((field) => field === 'meta' || field.startsWith('meta.'))) {
    throw new DefinitionFault('a result keeps "meta" for itself');
  }
}

export function mapFunction(definition: MapDefinition, setup: Setup): PlainFunction {
  const { reads, sets, apply } = compileMap(definition, setup.isMissing);
  protectMeta(sets, setup);
  const withStep = stepAppender({ map: definition, missing: setup.stream.missing });
  return {
    reads,
    sets,
    process: (batch, out) =>
      rowByRow(batch, out, (item) => {
        item.data = apply(item.data);
        item.part &&= { ...item.part, recipe: withStep(item.part.recipe) };
        return 'passed';
      }),
  };
}
