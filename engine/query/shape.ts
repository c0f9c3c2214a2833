import { Problem } from '../model/api/problem';
import { type FunctionDefinition, traitsOf } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import type { OperationName } from '../model/definition/values';
import type { Bounds, Results } from '../model/functions/kind';
import { takesAll } from '../model/query/parts';
import type { Solution } from '../solution/solution';
import { missingTest, type IsMissing } from '../values/missing';

import { unknownName } from './refusals';

export const EVENT_COUNT = 'meta.count';

/** How a field got its value, which decides how several of them may be reduced. */
export type FieldOrigin = OperationName | 'formula' | 'event' | 'computed';

/** What a definition tells about the results of a stream, or the sessions of an aggregator. */
export interface Shape {
  groupBy: readonly string[];
  /** What a query shows unless it names values. */
  values: readonly string[];
  origins: ReadonlyMap<string, FieldOrigin>;
  /** The origin of fields that are not listed; undefined if there are none. */
  others: FieldOrigin | undefined;
  /** What the times are aligned to: a period, or the length of a time window. */
  period: string | undefined;
  /** Set if those periods slide. */
  every: string | undefined;
  bounds: Bounds;
  zone: string;
  isMissing: IsMissing;
}

export function resultShape(solution: Solution, streamName: string): Shape {
  const stream = solution.stream(streamName).definition;
  const own = eventShape(stream);
  const source = stream.from?.map((name) => resultShape(solution, name)).reduce(joined) ?? own;
  const period = stream.time.field === undefined ? source.period : undefined;
  const last = stream.functions.at(-1);
  return stream.functions.reduce((shape, definition) => after(shape, definition, stream, definition === last), {
    ...source,
    period,
    every: period && source.every,
    zone: period === undefined ? own.zone : source.zone,
    isMissing: own.isMissing,
  });
}

/** For results that may be of either shape. */
function joined(one: Shape, other: Shape): Shape {
  const union = (key: 'groupBy' | 'values'): string[] => [...new Set([...one[key], ...other[key]])];
  const origins = new Map(one.origins);
  other.origins.forEach((origin, field) =>
    origins.set(field, (origins.get(field) ?? origin) === origin ? origin : 'computed')
  );
  return {
    ...one,
    groupBy: union('groupBy'),
    values: union('values'),
    origins,
    others: one.others ?? other.others,
    period: one.period === other.period && one.zone === other.zone ? one.period : undefined,
  };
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
    every: undefined,
    bounds: {},
    zone: time.zone,
    isMissing,
  };
}

function after(shape: Shape, definition: FunctionDefinition, { time }: StreamDefinition, isLast: boolean): Shape {
  const traits = traitsOf(definition, isLast);
  const { results, sets, removes } = traits;
  if (traits.holdsSessions) {
    const period = traits.period ?? (traits.closesWithBatch ? shape.period : undefined);
    const { bounds } = traits.period === undefined ? shape : traits;
    return {
      ...(results ? released(shape, traits.keyFields, results) : shape),
      period,
      every: traits.every,
      bounds,
      zone: time.zone,
    };
  }
  const origin = shape.others === 'event' ? 'event' : 'computed';
  const origins = new Map(shape.origins);
  sets.forEach((name) => origins.set(name, origin));
  removes.forEach((name) => origins.delete(name));
  const isKept = (name: string): boolean => !removes.includes(name);
  return { ...shape, groupBy: shape.groupBy.filter(isKept), values: shape.values.filter(isKept), origins };
}

function released(shape: Shape, groupBy: readonly string[], { values: defined, otherFields, isOpen }: Results): Shape {
  const groupFields = [...groupBy, ...otherFields].map((name) => [name, 'computed'] as const);
  const values = Object.entries(defined).map(([name, { op }]) => [name, op ?? 'formula'] as const);
  return {
    ...shape,
    groupBy,
    values: values.length > 0 ? values.map(([name]) => name) : [EVENT_COUNT],
    origins: new Map(isOpen ? groupFields : [...groupFields, ...values, [EVENT_COUNT, 'count']]),
    others: isOpen ? 'computed' : undefined,
  };
}

export function canHave({ origins, others }: Shape, field: string): boolean {
  const isNested = ['meta', ...origins.keys()].some((outer) => field.startsWith(`${outer}.`));
  return others !== undefined || origins.has(field) || isNested;
}

/** Throws if no result of this shape can have the field. */
export function originOf(shape: Shape, field: string): FieldOrigin {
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
