import { Command } from 'commander';

import { version } from '../../package.json';

import { EXIT_CODES, explain } from './failure';
import { tell } from './terminal';

/** Each is loaded only if it may be needed: loading them all takes longer than most runs. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  run: async () => (await import('./commands/run')).runCommand(),
  check: async () => (await import('./commands/check')).checkCommand(),
  test: async () => (await import('./commands/test')).testCommand(),
  serve: async () => (await import('./commands/serve')).serveCommand(),
  apply: async () => (await import('./commands/apply')).applyCommand(),
  table: async () => (await import('./commands/apply')).tableCommand(),
  history: async () => (await import('./commands/history')).historyCommand(),
  rollback: async () => (await import('./commands/history')).rollbackCommand(),
  pause: async () => (await import('./commands/pause')).pauseCommand(),
  resume: async () => (await import('./commands/pause')).resumeCommand(),
  send: async () => (await import('./commands/send')).sendCommand(),
  sessions: async () => (await import('./commands/sessions')).sessionsCommand(),
  results: async () => (await import('./commands/results')).resultsCommand(),
  fill: async () => (await import('./commands/fill')).fillCommand(),
  events: async () => (await import('./commands/events')).eventsCommand(),
  retract: async () => (await import('./commands/corrections')).retractCommand(),
  recompute: async () => (await import('./commands/corrections')).recomputeCommand(),
  backup: async () => (await import('./commands/backup')).backupCommand(),
};

const program = new Command('weir')
  .description('Holds events in aggregation sessions, and releases them as results')
  .version(version)
  .addHelpText('after', '\nExit codes: 0 done; 2 done, but some events were rejected; 1 failed.');

async function main(): Promise<void> {
  const named = Object.entries(COMMANDS).find(([name]) => name === process.argv[2]);
  for (const load of named ? [named[1]] : Object.values(COMMANDS)) {
    program.addCommand(await load());
  }
  await program.parseAsync();
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has all that it wants.
  if (error.code !== 'EPIPE') {
    tell(`Cannot write the output: ${error.message}`);
    process.exitCode = EXIT_CODES.failed;
  }
  process.exit();
});

main().catch((error: unknown) => {
  tell(explain(error));
  process.exit(EXIT_CODES.failed);
});
