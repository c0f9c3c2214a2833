import type { AdHocVariableFilter } from '@grafana/data';

import type { Filter } from '../../engine/model/query/parts';

type Test = Pick<Filter, 'match' | 'exclude'>;

/** By the signs of Grafana's ad hoc filters. */
export const OPERATORS: Record<string, { label: string; test: Test }> = {
  '=': { label: 'is', test: { match: undefined, exclude: false } },
  '!=': { label: 'is not', test: { match: undefined, exclude: true } },
  '=~': { label: 'matches', test: { match: 'regex', exclude: false } },
  '!~': { label: 'does not match', test: { match: 'regex', exclude: true } },
  '<': { label: 'is below', test: { match: '<', exclude: false } },
  '<=': { label: 'is at most', test: { match: '<=', exclude: false } },
  '>': { label: 'is above', test: { match: '>', exclude: false } },
  '>=': { label: 'is at least', test: { match: '>=', exclude: false } },
};

export function operatorOf({ match, exclude }: Test): string {
  const found = Object.entries(OPERATORS).find(
    ([, { test }]) => (test.match ?? 'equals') === (match ?? 'equals') && test.exclude === Boolean(exclude)
  );
  return found?.[0] ?? `not ${match}`;
}

/** `=|` and `!=|` are `=` and `!=` with several values. The engine refuses an operator that is unknown here. */
export function filterOf({ key, operator, value, values }: AdHocVariableFilter): Filter {
  const isMulti = operator.endsWith('|');
  const test = OPERATORS[isMulti ? operator.slice(0, -1) : operator]?.test ?? ({ match: operator } as Test);
  return { field: key, values: isMulti && values?.length ? values : [value], ...test };
}
