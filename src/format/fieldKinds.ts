import { traitsOf } from '../../engine/model/definition/operations';
import type { SolutionDefinition } from '../../engine/model/definition/solution';
import type { ValueDefinition } from '../../engine/model/definition/values';

/** What a number in a field stands for. A label is an id, a year or a group value, and is shown as it is. */
export type FieldKinds = ReadonlyMap<string, 'quantity' | 'label'>;

const LABEL_WORDS = new Set(['id', 'key', 'code', 'year', 'date', 'timestamp', 'ts', 'version']);

/** Such as `customerId` or `first_year`. */
export function isNamedLikeLabel(field: string): boolean {
  const words = field.split(/[^A-Za-z\d]+|(?<=[a-z])(?=[A-Z])/);
  return LABEL_WORDS.has(words.at(-1)?.toLowerCase() ?? '');
}

/** The fields that are multiplied or divided, such as both in `units / quota`. */
function factorsOf(expression: string): string[] {
  return expression.match(/[\w.]+(?=\s*[*/])|(?<=[*/]\s*)[\w.]+/g)?.filter((word) => /^\D/.test(word)) ?? [];
}

/** What a definition tells about its fields, by their names. A field that is a key anywhere is a label everywhere. */
export function fieldKindsOf({ streams, topologies }: SolutionDefinition): FieldKinds {
  const functions = streams.flatMap((stream) => stream.functions);
  const labels = new Set([
    ...streams.flatMap(({ time }) => time.field ?? []),
    ...functions.flatMap(
      ({ aggregate, window, script }) => window?.partitionBy ?? (aggregate ?? script)?.groupBy ?? []
    ),
    ...topologies.flatMap(({ levels }) => levels.flatMap(({ key }) => key ?? [])),
  ]);
  const quantities = new Set<string>();
  const isLabel = (field: string): boolean => labels.has(field) || isNamedLikeLabel(field);

  const addValue = (name: string, { op, field, formula }: ValueDefinition): void => {
    const { picksValue, combinesBy, addsUpField } = traitsOf(op);
    const isExtreme = combinesBy === 'min' || combinesBy === 'max';
    if (field !== undefined && (picksValue || isExtreme) && isLabel(field)) {
      labels.add(name);
    } else if (picksValue ? quantities.has(field ?? '') : !((isExtreme || formula) && isNamedLikeLabel(name))) {
      quantities.add(name);
    }
    if (addsUpField && field !== undefined) {
      quantities.add(field);
    }
  };
  const addFactors = (expression: string | null | undefined): void => {
    const factors = factorsOf(expression ?? '');
    if (factors.some((field) => quantities.has(field))) {
      factors.filter((field) => !isLabel(field)).forEach((field) => quantities.add(field));
    }
  };
  for (const { aggregate, map } of functions) {
    Object.entries(aggregate?.values ?? {}).forEach(([name, value]) => addValue(name, value));
    for (const [name, expression] of Object.entries(map ?? {})) {
      if (!isNamedLikeLabel(name) && expression?.match(/[\w.]+/g)?.some((word) => quantities.has(word))) {
        quantities.add(name);
      }
    }
  }
  for (const { aggregate, map } of functions) {
    Object.values(aggregate?.values ?? {}).forEach(({ formula }) => addFactors(formula));
    Object.values(map ?? {}).forEach(addFactors);
  }
  topologies.forEach(({ kpis }) => kpis.forEach((kpi) => addValue(kpi.name, kpi)));

  return new Map([
    ...[...quantities].map((name) => [name, 'quantity'] as const),
    ...[...labels].map((name) => [name, 'label'] as const),
  ]);
}
