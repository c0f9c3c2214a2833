import { Problem } from '../../model/api/problem';
import { type OperationTraits, traitsOf } from '../../model/definition/operations';
import type { Reducer } from '../../model/query/parts';
import { originOf, type FieldOrigin, type Shape } from '../shape';

/**
 * How the results that meet in one point become its value: by an operation over their values, by merging their
 * states, or not at all, so that a second result is an error.
 */
export type Method = Exclude<Reducer, 'auto'> | 'single';

/** A formula has no right way of its own: a ratio must be worked out anew, and a price must be added up. */
function exactMethodOf(origin: FieldOrigin): Method {
  if (origin === 'event') {
    return 'avg';
  }
  return origin === 'formula' || origin === 'computed' ? 'single' : (traitsOf(origin).combinesBy ?? 'merge');
}

/** A formula may rest on any other value. */
export function hasLargeStates(shape: Shape, field: string): boolean {
  const origin = originOf(shape, field);
  return origin === 'formula' || (origin !== 'event' && origin !== 'computed' && Boolean(traitsOf(origin).grows));
}

export function mayRestOn(shape: Shape, field: string, trait: keyof OperationTraits): boolean {
  const origin = originOf(shape, field);
  return (origin === 'formula' ? [...shape.origins.values()] : [origin]).some((op) => traitsOf(op)[trait]);
}

export function methodOf(shape: Shape, field: string, reducer: Reducer): Method {
  const origin = originOf(shape, field);
  if (reducer === 'merge' && (origin === 'event' || origin === 'computed')) {
    throw new Problem(422, `"${field}" is no value of an aggregate, so it has no states to merge`);
  }
  if (reducer === 'merge' && origin === 'formula') {
    return 'merge';
  }
  return reducer === 'auto' || reducer === 'merge' ? exactMethodOf(origin) : reducer;
}

export function cannotReduce(field: string, why: string): Problem {
  const advice = 'Choose a reducer, or group by more fields';
  return new Problem(422, `Several values of "${field}" fall into one point, and ${why}. ${advice}`);
}
