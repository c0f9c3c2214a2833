import type { OperationName, ValueDefinition } from '../../model/definition/values';
import type { Operation } from '../operation';

import { avg } from './avg';
import { count } from './count';
import { distinct } from './distinct';
import { first, last } from './ends';
import { max, min, range } from './extremes';
import { mode } from './mode';
import { pct } from './pct';
import { percentile } from './percentile/percentile';
import { duration, increase, integral, rate, timeAvg } from './readings/readings';
import { stddev, stddevPop, variance, variancePop } from './spread';
import { sum } from './sum';

const OPERATIONS: Record<OperationName, Operation> = {
  count,
  sum,
  avg,
  min,
  max,
  range,
  first,
  last,
  distinct,
  mode,
  stddev,
  variance,
  stddevPop,
  variancePop,
  percentile,
  pct,
  increase,
  rate,
  integral,
  timeAvg,
  duration,
};

export function operationOf({ op, weight }: ValueDefinition & { op: OperationName }): Operation {
  const operation = OPERATIONS[op];
  return weight === undefined ? operation : (operation.weighted ?? operation);
}
