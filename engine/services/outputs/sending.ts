import type { RenamedValues } from '../../results/renamed-values';
import { isFields } from '../../values/fields';
import type { Fields } from '../../values/value';

import { differenceOf, totalBefore } from './difference';
import type { OutputState } from './output-state';

/** The same object, if it has today's names already. */
export function underTodaysNames(result: Fields, renamed: RenamedValues): Fields {
  const data = renamed.apply(result);
  const { meta } = data;
  if (!isFields(meta) || !isFields(meta.previous)) {
    return data;
  }
  const previous = renamed.apply(meta.previous);
  return previous === meta.previous ? data : { ...data, meta: { ...meta, previous } };
}

/** What an output sends for a result. It is the same object if that is the whole. */
export function asSentBy({ definition }: OutputState, result: Fields): Fields {
  const total = definition?.send === 'difference' ? totalBefore(result) : undefined;
  return total ? differenceOf(result, total) : result;
}
