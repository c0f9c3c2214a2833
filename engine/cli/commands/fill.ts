import { setTimeout as delay } from 'node:timers/promises';

import type { Command } from 'commander';

import type { EngineClient } from '../../client/client';
import type { Page } from '../../model/api/common';
import type { Fill, TopologySummary } from '../../model/api/topologies';
import { clientCommand, withEngine, type EngineOptions } from '../engine-access';
import { EXIT_CODES, Failure } from '../failure';
import { counted, say, startProgress, tell } from '../terminal';

const POLL_MS = 200;

async function topologyOf(client: EngineClient, path: string, name: string | undefined): Promise<string> {
  if (name !== undefined) {
    return name;
  }
  const [only, ...others] = (await client.call<Page<TopologySummary>>('GET', path)).items.map((each) => each.name);
  if (only === undefined) {
    throw new Failure('The solution has no topologies');
  }
  if (others.length > 0) {
    throw new Failure(`Choose a topology with --topology: ${[only, ...others].join(', ')}`);
  }
  return only;
}

async function fillTopology(client: EngineClient, solution: string, name: string | undefined): Promise<void> {
  const topologies = `/v1/solutions/${encodeURIComponent(solution)}/topologies`;
  const topology = await topologyOf(client, topologies, name);
  const path = `${topologies}/${encodeURIComponent(topology)}/fill`;
  let fill = await client.call<Fill>('POST', path);
  fill.skipped.forEach((cause) => tell(`Not all of it can be filled: ${cause}`));
  const showProgress = startProgress('Filling', 1);
  while (fill.state === 'running') {
    showProgress(fill.progress, counted(fill.read, 'result'));
    await delay(POLL_MS);
    fill = await client.call<Fill>('GET', path);
  }
  if (fill.state !== 'done') {
    throw new Failure(`The fill has stopped, and can be run again: ${fill.error}`);
  }
  say(
    `Filled ${solution}/${topology}: ${counted(fill.read, 'result')} read, ${fill.taken} taken, ${fill.rejected} rejected`
  );
  if (fill.firstRejection !== null) {
    tell(`The first rejection: ${fill.firstRejection}`);
    process.exitCode = EXIT_CODES.rejected;
  }
}

export function fillCommand(): Command {
  return clientCommand('fill')
    .description('fill a topology from what its streams have kept; it goes on if this command is stopped')
    .argument('<solution>', "the solution's name")
    .option('--topology <name>', 'the topology (default: the only one)')
    .action((solution: string, options: EngineOptions & { topology?: string }) =>
      withEngine(options, (client) => fillTopology(client, solution, options.topology))
    );
}
