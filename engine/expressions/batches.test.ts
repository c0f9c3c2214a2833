import fc from 'fast-check';

import { Kind } from '../batch/column';
import { ObjectEvents } from '../batch/events';
import { Faults } from '../batch/faults';
import { markScratch, releaseScratch, takeColumn } from '../batch/scratch';
import { spanEvents } from '../batch/testing/spans';
import { asRejection } from '../values/errors';
import { missingTest } from '../values/missing';
import { SEEDED } from '../values/testing/arbitraries';

import { compileCondition, compileExpression } from './compile';
import { anyEvents, anySource } from './testing/arbitraries';

const cases = fc.record({
  source: anySource,
  objects: anyEvents,
  missing: fc.constantFrom([], ['-999', 'none']),
  time: fc.constantFrom(
    undefined,
    ...['D.M.YYYY', 'YYYYMMDD', 'x'].map((format) => ({ zone: 'Europe/Berlin', format }))
  ),
  asSpans: fc.boolean(),
  stride: fc.constantFrom(1, 1, 2),
});

function outcomeOf(evaluate, data) {
  try {
    return evaluate(data);
  } catch (error) {
    return { rejected: asRejection(error).message };
  }
}

function check(compile, expectSame) {
  const property = fc.property(cases, ({ source, objects, missing, time, asSpans, stride }) => {
    let compiled;
    try {
      compiled = compile(source, { isMissing: missingTest(missing), time });
    } catch {
      fc.pre(false);
    }
    const events = asSpans ? spanEvents(objects) : new ObjectEvents(objects);
    const rows = Int32Array.from(objects.keys()).filter((row) => row % stride === 0);
    const expected = [...rows].map((row) => outcomeOf(compiled.evaluate, objects[row]));
    // The second time, it remembers.
    expectSame(compiled, { events, rows }, new Faults(), expected);
    expectSame(compiled, { events, rows }, new Faults(), expected);
  });
  fc.assert(property, { ...SEEDED, numRuns: 1500 });
}

it('fills a column with what it gives for each event', () => {
  check(compileExpression, (expression, batch, faults, expected) => {
    const mark = markScratch();
    const column = takeColumn();
    const isComplete = expression.fill(batch, column, faults);
    const found = [...batch.rows].map((row) =>
      column.kinds[row] === Kind.absent ? { rejected: faults.reasonFor(row) } : column.value(row)
    );
    releaseScratch(mark, batch.rows);
    expect(found).toEqual(expected);
    expect(isComplete).toBe(faults.isEmpty);
  });
});

it('selects the events that pass one by one', () => {
  check(compileCondition, (condition, batch, faults, expected) => {
    const passing = condition.select(batch, faults);
    const found = [...batch.rows].map((row) =>
      faults.reasonFor(row) === undefined || passing.includes(row)
        ? passing.includes(row)
        : { rejected: faults.reasonFor(row) }
    );
    expect(found).toEqual(expected);
  });
});

it('evaluates a side of a comparison once, however deeply comparisons nest', () => {
  const source = `${'('.repeat(60)}a${' == 2)'.repeat(60)}`;
  expect(compileCondition(source, { isMissing: missingTest([]) }).evaluate({ a: 1 })).toBe(false);
});
