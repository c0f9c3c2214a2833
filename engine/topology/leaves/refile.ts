import type { RenamedValues } from '../../results/renamed-values';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import type { Intake } from './intake';
import { dataOf, groupIdOf, type Row } from './row';
import { unlessRejected } from '../../values/unless-rejected';
import type { Work } from '../work';

const NO_KEY = 'the new key has no value there';
const SAME_KEY = 'the new key no longer tells them from others';
const CYCLE = 'the new parents would form a cycle';

/** Files the rows from before an edit in an empty table. Gives the former keys that lose a row, each with the cause. */
export function* refile(from: Intake, into: Intake): Work<Map<string, string>> {
  const { table, rules } = into;
  const lost = new Map<string, string>();
  const formerKeys = new Map<Row, string>();
  const lose = (rows: readonly Row[], cause: string): void =>
    rows.forEach((row) => lost.set(formerKeys.get(row) as string, cause));

  for (const [formerKey] of from.table.all()) {
    for (const former of from.table.rowsOf(formerKey)) {
      const row = renamed(former, rules.feed.renamedValues);
      const data = dataOf(row);
      const key = unlessRejected(() => rules.keyOf(data));
      const held = key === undefined ? undefined : table.get(key);
      formerKeys.set(row, formerKey);
      if (key === undefined) {
        lose([row], NO_KEY);
      } else if (held && into.belongTogether(held, row) && !into.rowOfGroup(key, groupIdOf(row))) {
        into.join(key, row, data);
      } else if (held && held.time > row.time) {
        lose([row], SAME_KEY);
      } else if (closesCycle(into, key, data)) {
        lose([row], CYCLE);
      } else {
        lose(table.rowsOf(key), SAME_KEY);
        table.set(key, row);
      }
      yield 10;
    }
  }
  return lost;
}

/** The row with today's names for the values of the aggregate that made it. */
export function renamed(row: Row, renamedValues: RenamedValues): Row {
  if (renamedValues.isEmpty) {
    return row;
  }
  const data = dataOf(row);
  const current = renamedValues.apply(data);
  return current === data ? row : { ...row, json: stringifyJson(current) };
}

function closesCycle({ table, rules }: Intake, key: string, data: Fields): boolean {
  const passes = unlessRejected(() => {
    rules.checkLinks?.(table, key, data);
    return true;
  });
  return !passes;
}
