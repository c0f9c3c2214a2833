import { Command } from 'commander';

import { EXIT_CODES, Failure } from '../failure';
import { displayName, loadDefinition } from '../files';
import { counted, tell } from '../terminal';

async function check(files: string[]): Promise<void> {
  for (const file of files) {
    try {
      const { definition } = await loadDefinition(file);
      console.log(
        `${displayName(file)}: "${definition.name}" is valid, with ${counted(definition.streams.length, 'stream')}`
      );
    } catch (error) {
      if (!(error instanceof Failure)) {
        throw error;
      }
      tell(error.message);
      process.exitCode = EXIT_CODES.failed;
    }
  }
}

export function checkCommand(): Command {
  return new Command('check')
    .description('check definitions, with no server')
    .argument('<definition...>', "a solution's YAML or JSON file")
    .action(check);
}
