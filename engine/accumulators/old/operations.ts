import type { OperationName } from '../../model/definition/values';

import { count, pct } from './counts';
import { first, last } from './ends';
import { max, min, range } from './extremes';
import type { Operation } from './operation';
import { percentile } from './percentile';
import { avg, stddev, stddevPop, sum, variance, variancePop } from './sums';
import { distinct, mode } from './tallies';

export const OPERATIONS: Record<OperationName, Operation> = {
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
};
