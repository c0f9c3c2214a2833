import type { Command } from 'commander';

import type { EngineClient } from '../../client/client';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';
import { Failure } from '../failure';
import { chooseStream } from '../options';
import { say } from '../terminal';

type Action = 'pause' | 'resume';

async function act(client: EngineClient, solution: string, action: Action, name: string | undefined): Promise<void> {
  const { streams = [] } = await client.solution(solution);
  const chosen = name === undefined ? streams.filter(({ from }) => from === undefined) : [chooseStream(streams, name)];
  if (chosen.length === 0) {
    throw new Failure('The solution has no streams');
  }
  for (const stream of chosen) {
    await client.pauseOrResume(solution, stream.name, action);
    say(`${action === 'pause' ? 'Paused' : 'Resumed'} ${solution}/${stream.name}`);
  }
}

function commandFor(action: Action, description: string): Command {
  return clientCommand(action)
    .description(description)
    .argument('<solution>', "the solution's name")
    .option('--stream <name>', 'only this stream (default: all that take input from outside)')
    .action((solution: string, options: EngineOptions & { stream?: string }) =>
      withEngine(options, (client) => act(client, solution, action, options.stream))
    );
}

export function pauseCommand(): Command {
  return commandFor('pause', "stop a solution's input; senders are told to try again, and brokers keep their messages");
}

export function resumeCommand(): Command {
  return commandFor('resume', 'let a paused solution take input again');
}
