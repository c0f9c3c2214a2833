import { closeSync, openSync, writeSync } from 'node:fs';

import { Command } from 'commander';

import { Unreadable } from '../../batch/unreadable';
import { stringifyJson } from '../../values/json';
import { concerning } from '../failure';
import { FileRun, withRunOptions } from '../file-run';
import type { PlanOptions } from '../run-plan';
import { JsonLines, tell } from '../terminal';

async function run(definitionFile: string, file: string, options: PlanOptions & { rejected?: string }): Promise<void> {
  const { rejected } = options;
  const fileRun = await FileRun.prepare(definitionFile, file, options);
  // It must be a new file, so that a slip cannot empty one of the inputs.
  const rejectedFile = rejected === undefined ? undefined : await concerning(rejected, () => openSync(rejected, 'wx'));

  const output = new JsonLines();
  await fileRun.run({
    onRow: (row) => output.add(row),
    onBatch: () => output.flush(),
    onWarning: tell,
    onRejected: ({ file, line, stream, function: by, reason, event }) => {
      if (rejectedFile !== undefined) {
        const kept = {
          file,
          line,
          stream,
          function: by,
          reason,
          event: event instanceof Unreadable ? event.text : event,
        };
        writeSync(rejectedFile, `${stringifyJson(kept)}\n`);
      }
    },
  });
  await output.flush();
  if (rejectedFile !== undefined) {
    closeSync(rejectedFile);
  }
  fileRun.scriptErrors.forEach((error) => tell(error));
  fileRun.rejections.report();
}

export function runCommand(): Command {
  return withRunOptions(new Command('run'), 'print')
    .description('run a file of events through a solution, with no server, and print the results as NDJSON')
    .option('--rejected <file>', 'write every rejected event, with its reason, to this new file')
    .action(run);
}
