import { Command } from 'commander';

import { version } from '../../package.json';

import { applyCommand, tableCommand } from './commands/apply';
import { backupCommand } from './commands/backup';
import { checkCommand } from './commands/check';
import { historyCommand, rollbackCommand } from './commands/history';
import { pauseCommand, resumeCommand } from './commands/pause';
import { resultsCommand } from './commands/results';
import { runCommand } from './commands/run';
import { sendCommand } from './commands/send';
import { serveCommand } from './commands/serve';
import { sessionsCommand } from './commands/sessions';
import { testCommand } from './commands/test';
import { EXIT_CODES, explain } from './failure';
import { tell } from './terminal';

const COMMANDS = [
  runCommand,
  checkCommand,
  testCommand,
  serveCommand,
  applyCommand,
  tableCommand,
  historyCommand,
  rollbackCommand,
  pauseCommand,
  resumeCommand,
  sendCommand,
  sessionsCommand,
  resultsCommand,
  backupCommand,
];

const program = new Command('weir')
  .description('Holds events in aggregation sessions, and releases them as results')
  .version(version)
  .addHelpText('after', '\nExit codes: 0 done; 2 done, but some events were rejected; 1 failed.');

COMMANDS.forEach((command) => program.addCommand(command()));

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has all that it wants.
  if (error.code !== 'EPIPE') {
    tell(`Cannot write the output: ${error.message}`);
    process.exitCode = EXIT_CODES.failed;
  }
  process.exit();
});

program.parseAsync().catch((error: unknown) => {
  tell(explain(error));
  process.exit(EXIT_CODES.failed);
});
