import { asRejection } from '../../values/errors';
import { Measures, type States } from '../../accumulators/measures';
import type { StreamResult } from '../../results/result';
import { fieldReader } from '../../values/fields';
import type { IsMissing } from '../../values/missing';
import type { Value } from '../../values/value';

import { MergedStates } from './merged-states';
import { cannotReduce, type Method } from './methods';

/** Results with equal times count as later in the order of their release. */
const TIE_BREAKS = 2n ** 40n;

/** Reduces one field of the results that meet in a point. The point keeps the state. */
export interface Fold<State = unknown> {
  /** Without a state, the result is the point's first. */
  add(state: State | undefined, result: StreamResult): State;
  value(state: State): Value | undefined;
}

export interface FoldSetup {
  field: string;
  isMissing: IsMissing;
  /** Hears of a value that was left out, since it is no number. */
  onSkip(reason: string): void;
}

export function foldOf(method: Method, setup: FoldSetup): Fold {
  if (method === 'single') {
    return single(setup);
  }
  return method === 'merge' ? merging(setup) : operation(method, setup);
}

function operation(op: Exclude<Method, 'single' | 'merge'>, { field, isMissing, onSkip }: FoldSetup): Fold<States> {
  const measures = new Measures({ value: { op, field } }, isMissing);
  let added = 0n;
  return {
    add(states = measures.create(), { data, time }) {
      try {
        measures.add(states, measures.read(data), op === 'last' ? time * TIE_BREAKS + added++ : time);
      } catch (error) {
        onSkip(asRejection(error).message);
      }
      return states;
    },
    value: (states) => measures.result(states, 'value'),
  };
}

function single({ field, isMissing }: FoldSetup): Fold<Value> {
  const read = fieldReader(field);
  return {
    add(earlier = null, { data }) {
      const value = read(data) ?? null;
      if (isMissing(value)) {
        return earlier;
      }
      if (earlier !== null) {
        throw cannotReduce(field, 'a formula, map, lookup or script made them, so no one way to join them is right');
      }
      return value;
    },
    value: (value) => value,
  };
}

function merging({ field }: FoldSetup): Fold<MergedStates | { alone: Value | undefined }> {
  const read = fieldReader(field);
  return {
    add(state, result) {
      const { part } = result;
      if (state === undefined) {
        return part ? new MergedStates(part) : { alone: read(result.data) };
      }
      if (!part || !(state instanceof MergedStates)) {
        throw cannotReduce(
          field,
          'only the results of an aggregate with a period keep the states to join them exactly'
        );
      }
      state.add(part);
      return state;
    },
    value: (state) => (state instanceof MergedStates ? state.value(field) : state.alone),
  };
}
