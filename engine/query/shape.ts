import type { Solution } from '../solution/solution';
import { missingTest, type IsMissing } from '../values/missing';
import { Problem } from '../model/api/problem';
import type { FunctionDefinition } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import type { OperationName } from '../model/definition/values';
import { UNIT_NANOS } from '../model/definition/window';
import { takesAll } from '../model/query/parts';

import { unknownName } from './refusals';

export const EVENT_COUNT = 'meta.count';

/** How a field got its value, which decides how several of them may be reduced. */
export type Origin = OperationName | 'formula' | 'event' | 'computed';

/** What a definition tells about the results of a stream, or the sessions of an aggregator. */
export interface Shape {
  groupBy: readonly string[];
  /** What a query shows unless it names values. */
  values: readonly string[];
  origins: ReadonlyMap<string, Origin>;
  /** The origin of fields that are not listed; undefined if there are none. */
  others: Origin | undefined;
  /** What the times are aligned to: a period, or the length of a time window. */
  period: string | undefined;
  zone: string;
  isMissing: IsMissing;
}

export function resultShape(solution: Solution, streamName: string): Shape {
  const stream = solution.stream(streamName).definition;
  const own = eventShape(stream);
  const source = stream.from === undefined ? own : resultShape(solution, stream.from);
  const period = stream.time.field === undefined ? source.period : undefined;
  const last = stream.functions.at(-1);
  return stream.functions.reduce((shape, definition) => after(shape, definition, stream, definition === last), {
    ...source,
    period,
    zone: period === undefined ? own.zone : source.zone,
    isMissing: own.isMissing,
  });
}

export function sessionShape(stream: StreamDefinition, aggregator: FunctionDefinition): Shape {
  const shape = after(eventShape(stream), aggregator, stream, true);
  return { ...shape, origins: new Map([...shape.origins, [EVENT_COUNT, 'count']]) };
}

function eventShape({ time, missing }: StreamDefinition): Shape {
  const isMissing = missingTest(missing);
  return {
    groupBy: [],
    values: [],
    origins: new Map(),
    others: 'event',
    period: undefined,
    zone: time.zone,
    isMissing,
  };
}

function after(shape: Shape, definition: FunctionDefinition, { time }: StreamDefinition, isLast: boolean): Shape {
  const { aggregate, window, script, map, lookup } = definition;
  if (aggregate) {
    const values = Object.entries(aggregate.values).map(([name, { op }]) => [name, op ?? 'formula'] as const);
    const period = aggregate.period ?? (aggregate.close.batchEnd ? shape.period : undefined);
    return { ...released(shape, aggregate.groupBy, values), period, zone: time.zone };
  }
  if (window) {
    const lengthMs = window.type === 'time' && window.unit ? (window.size * Number(UNIT_NANOS[window.unit])) / 1e6 : 0;
    const period = lengthMs >= 1 && Number.isInteger(lengthMs) ? `${lengthMs}ms` : undefined;
    return { ...(isLast ? released(shape, window.partitionBy, [], ['events']) : shape), period };
  }
  if (script) {
    const origins = new Map(script.groupBy.map((name) => [name, 'computed'] as const));
    return { ...released(shape, script.groupBy, []), origins, others: 'computed', period: undefined };
  }
  const origin = shape.others === 'event' ? 'event' : 'computed';
  const origins = new Map(shape.origins);
  for (const name of [...Object.keys(map ?? {}), ...(lookup?.fields ?? [])]) {
    origins.set(name, origin);
  }
  const isKept = (name: string): boolean => map?.[name] !== null;
  return {
    ...shape,
    groupBy: shape.groupBy.filter(isKept),
    values: shape.values.filter(isKept),
    origins: new Map([...origins].filter(([name]) => isKept(name))),
  };
}

function released(
  shape: Shape,
  groupBy: readonly string[],
  values: Array<readonly [string, Origin]>,
  extra: string[] = []
): Shape {
  const groupFields = [...groupBy, ...extra].map((name) => [name, 'computed'] as const);
  return {
    ...shape,
    groupBy,
    values: values.length > 0 ? values.map(([name]) => name) : [EVENT_COUNT],
    origins: new Map([...groupFields, ...values, [EVENT_COUNT, 'count']]),
    others: undefined,
  };
}

export function canHave({ origins, others }: Shape, field: string): boolean {
  const isNested = ['meta', ...origins.keys()].some((outer) => field.startsWith(`${outer}.`));
  return others !== undefined || origins.has(field) || isNested;
}

/** Throws if no result of this shape can have the field. */
export function originOf(shape: Shape, field: string): Origin {
  if (!canHave(shape, field)) {
    throw unknownName('field', field, shape.origins.keys());
  }
  return shape.origins.get(field) ?? shape.others ?? 'computed';
}

export function checkFields(shape: Shape, fields: readonly string[]): void {
  fields.forEach((field) => originOf(shape, field));
}

/** The fields that name a query's series. */
export function groupFieldsOf(shape: Shape, groupBy: readonly string[] | undefined): readonly string[] {
  const fields = groupBy === undefined || (groupBy.length > 0 && takesAll(groupBy)) ? shape.groupBy : groupBy;
  checkFields(shape, fields);
  return [...new Set(fields)];
}

export function valueFieldsOf(shape: Shape, values: readonly string[]): readonly string[] {
  const fields = takesAll(values) ? shape.values : values;
  if (fields.length === 0) {
    throw new Problem(400, 'Choose a value: these results are plain events, so none is the obvious one');
  }
  return [...new Set(fields)];
}
