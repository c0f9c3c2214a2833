import type { Filters } from '../filters';
import { type Method, methodOf } from '../reduce/methods';
import { originOf, type Shape } from '../shape';
import type { PointOf } from '../steps';

import { changeOf, type Tracing } from './meanings';
import type { Origin } from './origins';

export interface Shown {
  field: string;
  method: Method;
}

/** What a query makes of results. */
export interface Asked {
  shape: Shape;
  methods: readonly Shown[];
  /** The fields that name its series. */
  labels: readonly string[];
  filters: Filters;
  pointOf: PointOf | undefined;
  /** It shows each result by itself, and joins no unlike ones. */
  isTable?: boolean;
}

/** The fields besides the group's that choose a point's results. */
function choosingValues({ shape, labels, filters }: Asked): string[] {
  return [...labels, ...filters.fields].filter((field) => !shape.groupBy.includes(field));
}

/** Whether it gives the same however the events of a point are cut into results. */
export function isExact(asked: Asked, { field, method }: Shown): boolean {
  const isOfEvents = method === 'merge' || (method !== 'single' && method === methodOf(asked.shape, field, 'auto'));
  return isOfEvents && !asked.isTable && choosingValues(asked).length === 0;
}

/** Why the query must not put a field of two origins into one point. Undefined if it may. */
export function changeBetween(asked: Asked, earlier: Origin, later: Origin, field: string): string | undefined {
  const tracingOf = (name: string): Tracing => {
    const isMapped = originOf(asked.shape, name) === 'computed' && !name.startsWith('meta.');
    return !isMapped ? 'values' : earlier.cut && later.cut ? 'maps' : 'unknown';
  };
  return [field, ...choosingValues(asked)]
    .map((name) => changeOf(earlier.recipe, later.recipe, name, tracingOf(name)))
    .find(Boolean);
}
