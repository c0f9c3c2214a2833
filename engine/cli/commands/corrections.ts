import { setTimeout as sleep } from 'node:timers/promises';

import type { Command } from 'commander';

import { type EngineClient, apiPath } from '../../client/client';
import {
  type CorrectionAnswer,
  type CorrectionJob,
  type CorrectionKind,
  MAX_LISTED_CHANGES,
  type RetractRequest,
} from '../../model/api/corrections';
import { Problem } from '../../model/api/problem';
import { describeJob, describePlan } from '../corrections';
import { type EngineOptions, clientCommand, withEngine } from '../engine-access';
import { Failure } from '../failure';
import { chooseStream, wholeNumber } from '../options';
import { JsonLines, counted, say, startProgress, tell } from '../terminal';

const POLL_MS = 100;

interface CorrectionOptions extends EngineOptions, Omit<RetractRequest, 'events'> {
  stream?: string;
  event?: number[];
  restore?: boolean;
  json?: boolean;
}

/** The one that is named, or else the only one that keeps events. */
async function streamOf(client: EngineClient, solution: string, name: string | undefined): Promise<string> {
  const { streams = [] } = await client.solution(solution);
  const keeping = streams.filter(({ keepEvents }) => keepEvents !== undefined);
  if (name === undefined && keeping.length > 1) {
    throw new Failure(`Choose a stream with --stream: ${keeping.map((each) => each.name).join(', ')}`);
  }
  return chooseStream(streams, name ?? keeping[0]?.name).name;
}

async function follow(client: EngineClient, solution: string, started: CorrectionJob): Promise<CorrectionJob> {
  const show = startProgress(`Job ${started.id}`, 100);
  let job = started;
  while (job.endedAt === null) {
    show(Math.floor(job.progress * 100), job.state === 'waiting' ? 'waits for another' : counted(job.events, 'event'));
    await sleep(POLL_MS);
    job = await client
      .call<CorrectionJob>('GET', apiPath`/v1/solutions/${solution}/jobs/${String(job.id)}`)
      .catch((error: unknown) => {
        throw error instanceof Problem && error.status >= 500
          ? new Failure(`${error.message}\nJob ${job.id} goes on in the engine, also after a restart.`)
          : error;
      });
  }
  return job;
}

async function correct(
  client: EngineClient,
  solution: string,
  kind: CorrectionKind,
  options: CorrectionOptions
): Promise<void> {
  const { where, result, event: events, from, to, reason, apply, limit } = options;
  const stream = await streamOf(client, solution, options.stream);
  const { plan, job: started } = await client.call<CorrectionAnswer>(
    'POST',
    apiPath`/v1/solutions/${solution}/streams/${stream}/${kind}`,
    { json: { where, result, events, from, to, reason, apply, limit }, timeoutMs: 0 }
  );
  if (started && !options.json) {
    tell(`Job ${started.id} has begun. It goes on if this command is stopped.`);
  }
  const job = started && (await follow(client, solution, started));
  if (options.json) {
    const output = new JsonLines();
    output.add(plan ?? job);
    await output.flush();
  } else {
    [...(plan ? describePlan(solution, plan) : []), ...(job ? describeJob(solution, job) : [])].forEach(say);
  }
  if (job && job.state !== 'done') {
    throw new Failure(job.error ?? `Job ${job.id} was cancelled`);
  }
}

function correctionCommand(name: string, description: string): Command {
  return clientCommand(name)
    .description(description)
    .argument('<solution>', "the solution's name")
    .option('--stream <name>', 'the stream (default: the only one that keeps events)')
    .option('--from <time>', "from this time or date on; with no offset, in the stream's zone")
    .option('--to <time>', 'up to this time or date, which is not included')
    .option('--apply', 'go ahead; without it, print what would change')
    .option('--limit <count>', 'list at most this many changes (default: 100)', wholeNumber(0, MAX_LISTED_CHANGES))
    .option('--json', 'print the plan, or the finished job, as JSON');
}

export function retractCommand(): Command {
  return correctionCommand('retract', 'take kept events back, and revise the results that held them')
    .option('--where <expression>', 'the events for which this holds, as they came')
    .option('--result <key>', 'the events behind this result or open session')
    .option('--event <number>', 'the event with this number; may be repeated', (text, earlier: number[] = []) => [
      ...earlier,
      wholeNumber(1)(text),
    ])
    .option('--reason <text>', 'why; it is listed with the events')
    .option('--restore', 'bring retracted events back instead')
    .action((solution: string, options: CorrectionOptions) =>
      withEngine(options, (client) => correct(client, solution, options.restore ? 'restore' : 'retract', options))
    );
}

export function recomputeCommand(): Command {
  return correctionCommand(
    'recompute',
    "run the kept events of whole periods (default: all) through today's definition and tables"
  ).action((solution: string, options: CorrectionOptions) =>
    withEngine(options, (client) => correct(client, solution, 'recompute', options))
  );
}
