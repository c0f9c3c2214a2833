import path from 'node:path';

import { Command } from 'commander';

import { asDecoded } from '../../batch/events';
import { NO_EVENT_HAS } from '../../decode/absent-fields';
import type { Fields } from '../../values/value';
import { compareResults, headingsOf } from '../expectations/comparison';
import { describeDifferences } from '../expectations/differences';
import { readExpected, withoutFields, writeExpected } from '../expectations/expected-file';
import { FieldWatch } from '../expectations/field-watch';
import { volatileFields } from '../expectations/volatile';
import { EXIT_CODES, Failure } from '../failure';
import { FileRun, filesOfRun, withRunOptions } from '../file-run';
import { STANDARD_INPUT } from '../files';
import { wholeNumber } from '../options';
import type { PlanOptions } from '../run-plan';
import { counted, say, tell } from '../terminal';

interface TestOptions extends PlanOptions {
  rejections: number;
  allowEmpty?: boolean;
  update?: boolean;
}

/** Gives the rows that `weir run` would print, and what fails the test whatever they are. */
async function runWatched(fileRun: FileRun, options: TestOptions): Promise<{ rows: Fields[]; faults: string[] }> {
  const rows: Fields[] = [];
  const fields = new FieldWatch();
  await fileRun.run({
    onRow: (row) => void rows.push(row),
    onStart: (solution) => fields.expect(solution),
    onBatch: (stream, batch) => fields.see(stream, 'input', batch),
    onOutput: (stream, after, item) => fields.see(stream, { after }, asDecoded([item])),
    onResult: (stream, result) => fields.see(stream, 'results', asDecoded([result])),
    onWarning: (warning) => (warning.includes(NO_EVENT_HAS) ? undefined : tell(warning)),
  });

  const { events, rejections, scriptErrors } = fileRun;
  const faults = [...(events === 0 ? ['The input holds no events'] : []), ...fields.faults(), ...scriptErrors];
  if (rejections.total !== options.rejections) {
    const expected = `Expected ${counted(options.rejections, 'rejection')}, and there were ${rejections.total}`;
    faults.push(...rejections.lines(), `${expected}; --rejections gives their number`);
  }
  return { rows, faults };
}

function fail(faults: readonly string[], verdict: string): void {
  [...faults, verdict].forEach(say);
  process.exitCode = EXIT_CODES.failed;
}

async function test(definitionFile: string, file: string, expectedFile: string, options: TestOptions): Promise<void> {
  const inputs = filesOfRun(definitionFile, file, options).map((name) => path.resolve(name));
  if (expectedFile === STANDARD_INPUT || (options.update && inputs.includes(path.resolve(expectedFile)))) {
    throw new Failure('The expected results need a file of their own');
  }
  const fileRun = await FileRun.prepare(definitionFile, file, options);
  const { rows, faults } = await runWatched(fileRun, options);
  const volatile = volatileFields(fileRun.definition.streams, rows, options.kpis ?? false);
  const results = withoutFields(rows, volatile);
  const noun = options.kpis ? 'node' : 'result';
  const emptiness = options.allowEmpty ? [] : [`If no ${noun} is right, give --allow-empty`];

  if (options.update) {
    faults.push(...(results.length === 0 ? emptiness : []));
    if (faults.length > 0) {
      return fail(faults, `Failed, so ${expectedFile} was not written`);
    }
    await writeExpected(expectedFile, results);
    return say(`Wrote ${counted(results.length, noun)} to ${expectedFile}`);
  }

  const expected = await readExpected(expectedFile, [...headingsOf(results).values()]);
  const comparison = compareResults(results, expected, volatile);
  const vacuous = expected.rows.length === 0 ? emptiness.map((remedy) => `It expects nothing. ${remedy}`) : [];
  faults.push(
    ...[...vacuous, ...comparison.faults].map((fault) => `${expectedFile}: ${fault}`),
    ...(comparison.columns.length > 0 ? describeDifferences(expectedFile, comparison) : [])
  );
  if (faults.length > 0 || comparison.missing.length + comparison.unexpected.length > 0) {
    return fail(
      faults,
      `Failed: the run gave ${counted(results.length, noun)}, and ${expectedFile} has ${expected.rows.length}`
    );
  }
  const notCompared = options.kpis
    ? comparison.notCompared.filter((name) => name.startsWith('kpis.'))
    : comparison.notCompared.filter((name) => !name.startsWith('meta.'));
  const note = notCompared.length > 0 ? ` (not compared: ${notCompared.join(', ')})` : '';
  say(`Passed: ${counted(results.length, noun)} as in ${expectedFile}${note}`);
}

export function testCommand(): Command {
  return withRunOptions(new Command('test'), 'compare')
    .description('run a file of events through a solution, with no server, and compare with the expected results')
    .argument('<expected>', 'the results in any order, as CSV, JSON or NDJSON')
    .option('--rejections <count>', 'how many events should be rejected', wholeNumber(0), 0)
    .option('--allow-empty', 'no result at all may be right')
    .option('--update', 'write the expected results from this run')
    .action(test);
}
