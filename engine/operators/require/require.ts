import { Faults, splitAt } from '../../batch/faults';
import { takeRows, withScratch } from '../../batch/scratch';
import { compileCondition } from '../../expressions/compile';
import { quoteFields } from '../../values/expect';
import type { Fields } from '../../values/value';
import type { PlainFunction, Setup } from '../operator';

export function requireFunction(source: string, setup: Setup): PlainFunction {
  const condition = compileCondition(source, setup);
  const reasonQuoting = (quoted: readonly string[], data: Fields): string =>
    `fails the requirement ${source}${quoted.length > 0 ? ` (${quoteFields(quoted, data)})` : ''}`;
  return {
    reads: condition.fields,
    reasonQuoting,
    process: (batch, out) =>
      withScratch(batch.rows, () => {
        const faults = new Faults();
        const passing = condition.select(batch, faults, takeRows());
        if (passing.length === batch.rows.length) {
          return out.pass(batch);
        }
        let next = 0;
        const whyNot = (row: number): string | undefined => {
          if (passing[next] !== row) {
            return faults.reasonFor(row) ?? reasonQuoting(condition.fields, batch.events.data(row));
          }
          next++;
          return undefined;
        };
        splitAt(
          batch,
          whyNot,
          (run) => out.pass(run),
          (row, reason) => out.reject(batch, row, reason)
        );
      }),
  };
}
