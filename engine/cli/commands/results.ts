import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';

import { Option, type Command } from 'commander';

import type { EngineClient } from '../../client/client';
import type { ExportFormat } from '../../model/api/exports';
import { Problem } from '../../model/api/problem';
import type { ResultQuery } from '../../model/api/results';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';
import { exportFormatOption } from '../export-format';
import { Failure } from '../failure';
import { chooseStream } from '../options';
import { JsonLines, counted, tell } from '../terminal';

const PAGE_SIZE = 5000;
const POLL_MS = 1000;

interface ResultsOptions extends EngineOptions {
  stream?: string;
  from?: string;
  to?: string;
  group?: string;
  search?: string;
  combine?: boolean;
  revisions?: boolean;
  key?: string;
  format: ExportFormat;
  follow?: boolean;
}

async function follow(client: EngineClient, solution: string, stream: string, query: ResultQuery): Promise<never> {
  const output = new JsonLines();
  let cursor: string | undefined;
  for (;;) {
    const { items, next } = await client.results(solution, stream, { ...query, cursor, limit: PAGE_SIZE });
    items.forEach((result) => output.add(result));
    await output.flush();
    cursor = next ?? cursor;
    if (items.length === 0) {
      await sleep(POLL_MS);
    }
  }
}

/** Returns false if the stream has no such result. */
async function printRevisions(client: EngineClient, solution: string, stream: string, key: string): Promise<boolean> {
  const output = new JsonLines();
  let cursor: string | undefined;
  do {
    const page = await client.revisions(solution, stream, key, { cursor, limit: PAGE_SIZE }).catch((error: unknown) => {
      return error instanceof Problem && error.status === 404 && !cursor ? undefined : Promise.reject(error);
    });
    if (!page) {
      return false;
    }
    page.items.forEach(({ result }) => output.add(result));
    await output.flush();
    cursor = page.next ?? undefined;
  } while (cursor);
  return true;
}

/** Without a stream, from the first that has the key. */
async function printByKey(client: EngineClient, solution: string, key: string, name?: string): Promise<void> {
  const { items } = await client.streams(solution);
  for (const stream of name === undefined ? items : [chooseStream(items, name)]) {
    if (await printRevisions(client, solution, stream.name, key)) {
      return;
    }
  }
  throw new Failure(`"${name ?? solution}" has no result whose meta.key is "${key}". Retention may have dropped it`);
}

function warnOfOpenSessions(count: number | null): void {
  if (count === null) {
    tell('Warning: the engine cannot tell whether sessions of these periods are still open.');
  } else if (count > 0) {
    const sessions = `${counted(count, 'session')} of these periods ${count === 1 ? 'is' : 'are'} still open`;
    tell(`Warning: ${sessions}, so some events are not in these results. See "weir sessions".`);
  }
}

async function printResults(client: EngineClient, solution: string, options: ResultsOptions): Promise<void> {
  const { from, to, group, search, format, key } = options;
  if (key !== undefined) {
    return printByKey(client, solution, key, options.stream);
  }
  const stream = options.stream ?? chooseStream((await client.streams(solution)).items).name;
  const combine = options.combine ? 'true' : options.revisions ? 'false' : undefined;
  const query: ResultQuery = { from, to, group, search, combine };
  if (options.follow) {
    return follow(client, solution, stream, query);
  }
  const file = await client.exportResults(solution, stream, { ...query, format });
  await pipeline(file, process.stdout, { end: false });
  warnOfOpenSessions(file.openSessions);
}

export function resultsCommand(): Command {
  return clientCommand('results')
    .description("print a stream's current results, in the order of their release")
    .argument('<solution>', "the solution's name")
    .option('--stream <name>', 'the stream (default: the first)')
    .option('--from <time>', "only those that start at or after this, such as 2024-03-01 in the stream's zone")
    .option('--to <time>', 'only those that start before this')
    .option('--group <json>', 'only those with these values, such as {"carrier":"UA"}')
    .option('--search <text>', 'only those with this text in a group value')
    .option('--combine', 'join the parts of each group and period')
    .addOption(new Option('--revisions', 'print every revision, withdrawals too').conflicts('combine'))
    .addOption(
      new Option('--key <key>', 'print the revisions of the result with this meta.key').conflicts([
        'from',
        'to',
        'group',
        'search',
        'combine',
        'format',
        'follow',
      ])
    )
    .addOption(exportFormatOption())
    .addOption(
      new Option('--follow', 'go on to print new results and revisions as they come').conflicts(['combine', 'format'])
    )
    .action((solution: string, options: ResultsOptions) =>
      withEngine(options, (client) => printResults(client, solution, options))
    );
}
