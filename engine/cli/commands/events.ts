import { pipeline } from 'node:stream/promises';

import { Option, type Command } from 'commander';

import { FATES, type KeptSelection } from '../../model/api/kept-events';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';

interface EventsOptions extends EngineOptions, KeptSelection {
  format: 'ndjson' | 'csv';
}

export function eventsCommand(): Command {
  return clientCommand('events')
    .description('print kept events, or those behind a result, in the order of their arrival')
    .argument('<solution>', "the solution's name")
    .option('--result <key>', 'only those behind the result with this meta.key, or the open session with this id')
    .option('--where <expression>', 'only those that pass this, such as \'customer == "acme"\'')
    .option('--from <time>', "only those with a time at or after this, such as 2024-03-01 in the stream's zone")
    .option('--to <time>', 'only those with a time before this')
    .addOption(new Option('--fate <fate>', 'only those that fared so').choices(FATES))
    .option('--stream <name>', 'the stream, if several keep events')
    .addOption(new Option('--format <format>', 'how to print them').choices(['ndjson', 'csv']).default('ndjson'))
    .action((solution: string, options: EventsOptions) =>
      withEngine(options, async (client) => {
        const { result, where, from, to, fate, stream, format } = options;
        const file = await client.exportEvents(solution, { result, where, from, to, fate, stream, format });
        await pipeline(file, process.stdout, { end: false });
      })
    );
}
