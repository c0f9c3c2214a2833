import type { Command } from 'commander';

import type { EngineClient } from '../../client/client';
import { type EditFlags, makeEdits, withEditFlags } from '../edits';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';
import { wholeNumber } from '../options';
import { JsonLines } from '../terminal';

async function printHistory(client: EngineClient, solution: string, revision: number | undefined): Promise<void> {
  if (revision !== undefined) {
    process.stdout.write((await client.revision(solution, revision)).yaml);
    return;
  }
  const output = new JsonLines();
  let cursor: string | undefined;
  do {
    const { items, next } = await client.history(solution, cursor);
    items.forEach((item) => output.add(item));
    await output.flush();
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

function rollBack(client: EngineClient, solution: string, options: EditFlags & { to: number }): Promise<void> {
  const { to } = options;
  return makeEdits(
    [
      {
        solution,
        origin: `revision ${to}`,
        plan: () => client.rollBack(solution, to, { dryRun: true }),
        save: (consent) => client.rollBack(solution, to, consent),
      },
    ],
    options
  );
}

export function historyCommand(): Command {
  return clientCommand('history')
    .description("print the revisions of a solution's definition as NDJSON, newest first")
    .argument('<solution>', "the solution's name")
    .option('--revision <number>', "print this revision's definition instead", wholeNumber(1))
    .action((solution: string, options: EngineOptions & { revision?: number }) =>
      withEngine(options, (client) => printHistory(client, solution, options.revision))
    );
}

export function rollbackCommand(): Command {
  return withEditFlags(clientCommand('rollback'))
    .description('save an earlier definition again, as the next revision')
    .argument('<solution>', "the solution's name")
    .requiredOption('--to <revision>', 'the revision to bring back', wholeNumber(1))
    .action((solution: string, options: EngineOptions & EditFlags & { to: number }) =>
      withEngine(options, (client) => rollBack(client, solution, options))
    );
}
