import type { Command } from 'commander';

import type { EngineClient } from '../../client/client';
import { contentTypeOf } from '../../decode/containers/kinds';
import type { TableSummary } from '../../model/api/tables';
import { type Edit, type EditFlags, makeEdits, withEditFlags } from '../edits';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';
import { concerning } from '../failure';
import { displayName, loadRowsFile } from '../files';
import { FILE_KINDS, namedFilesOption, type NamedFile } from '../options';
import { loadSolutions, type SolutionFiles } from '../solution-files';
import { counted, say, tell } from '../terminal';

function sayTable({ name, rows }: TableSummary): void {
  say(`Table "${name}" has ${counted(rows, 'row')}`);
}

async function uploadTable(client: EngineClient, solution: string, { name, file }: NamedFile): Promise<void> {
  const summary = await concerning(displayName(file), async () => {
    const { body, format } = await loadRowsFile(file);
    return client.putTable(solution, name, { body, contentType: contentTypeOf(format) });
  });
  summary.warnings?.forEach((warning) => tell(`${displayName(file)}: ${warning}`));
  sayTable(summary);
}

function editOf(client: EngineClient, { name: solution, file, source }: SolutionFiles): Edit {
  return {
    solution,
    origin: displayName(file),
    plan: () => client.putSource(solution, source, { dryRun: true }),
    save: (options) => client.putSource(solution, source, options),
    async afterSave() {
      const tables = source.tables.length === 0 ? [] : (await client.tables(solution)).items;
      tables.filter(({ name }) => source.tables.some((given) => given.name === name)).forEach(sayTable);
      for (const stream of (await client.streams(solution)).items) {
        for (const { name, fault } of stream.functions.filter((step) => step.fault !== undefined)) {
          tell(`${stream.name}/${name} rejects every event: ${fault}`);
        }
      }
    },
  };
}

async function apply(place: string, options: EngineOptions & EditFlags & { table?: NamedFile[] }): Promise<void> {
  const solutions = await loadSolutions(place, options.table ?? []);
  await withEngine(options, (client) =>
    makeEdits(
      solutions.map((files) => editOf(client, files)),
      options
    )
  );
}

export function applyCommand(): Command {
  return withEditFlags(clientCommand('apply'))
    .description('create or change solutions on a running engine')
    .argument('<definition>', "a solution's YAML or JSON file, or a folder or zip of them with their tables")
    .addOption(namedFilesOption('--table <name=file>', 'a reference table, which changes in the same step'))
    .action(apply);
}

export function tableCommand(): Command {
  return clientCommand('table')
    .description('upload or replace a reference table of a solution')
    .argument('<solution>', "the solution's name")
    .argument('<name>', "the table's name")
    .argument('<file>', FILE_KINDS)
    .action((solution: string, name: string, file: string, options: EngineOptions) =>
      withEngine(options, (client) => uploadTable(client, solution, { name, file }))
    );
}
