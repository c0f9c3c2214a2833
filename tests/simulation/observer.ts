import assert from 'node:assert/strict';

import { nodeQuerySchema } from '../../engine/model/api/topologies';
import { resultsLedger } from '../../engine/partition/ledgers';
import { readRejected } from '../../engine/services/rejected/rejected';
import { Reads } from '../../engine/services/results/reads';
import { StoredResults } from '../../engine/services/results/results';
import { TopologyService } from '../../engine/services/topology/service';
import { viewOf } from '../../engine/sessions/views';
import { stringifyJson } from '../../engine/values/json';

/** Ids lose their random prefix, and a script's error its line. */
export function plain(value) {
  return JSON.parse(
    stringifyJson(value)
      .replace(/"[0-9a-f]{16}-[0-9a-f]{12}-/g, '"')
      .replace(/"onTimeout threw[^"]*stuck[^"]*"/g, '"stuck"')
  );
}

export async function listOf(items) {
  const list = [];
  for await (const item of items) {
    list.push(item);
  }
  return list;
}

function sessionsOf(aggregator, nowMs: number) {
  return Array.from(aggregator?.journal.between(0, Infinity) ?? [], (session) => viewOf(aggregator, session, nowMs));
}

export function openAggregatorsOf({ solution }, nowMs: number) {
  return solution.aggregators
    .filter(({ table }) => table.census.sessions > 0)
    .map((aggregator) => ({
      stream: aggregator.setup.stream.name,
      function: aggregator.setup.name,
      ids: sessionsOf(aggregator, nowMs).map(({ id }) => id),
      isGrouped: aggregator.settings.groupBy.length > 0,
    }));
}

/** Oldest first. */
export async function waitingIn(store, hosted, stream: string) {
  const rejected = await listOf(readRejected(store, hosted, stream));
  return plain(rejected.reverse().map(({ id, function: by, event, reached = event }) => ({ id, by, event, reached })));
}

/** The service is not among the runtime's background tasks, whose samples of history would commit at times of their own. */
async function nodesOf(runtime, hosted, topology) {
  const service = new TopologyService(hosted, topology, { runtime, stopping: new AbortController().signal });
  const nodes = {};
  for (const { name: level } of topology.definition.levels) {
    const { items } = await service.nodes(nodeQuerySchema.parse({ level, limit: '1000' }));
    const named = items.map(({ id, leaves, kpis }) => [
      level === topology.definition.levels.at(-1).name ? '' : id,
      { leaves, kpis },
    ]);
    nodes[level] = plain(Object.fromEntries(named));
  }
  return nodes;
}

/** Reads all that a user can see of a solution. */
export class Observer {
  private revision = 0;
  private resultsSoFar = {};

  async snapshot(runtime, hosted) {
    const { store, clock } = runtime.context;
    const { solution, record } = hosted;
    if (record.revision !== this.revision) {
      // An edit may rename the values in stored results, or delete them.
      [this.revision, this.resultsSoFar] = [record.revision, {}];
    }
    const seen = { revision: record.revision, streams: [], topologies: [] };
    for (const stream of solution.streams.values()) {
      const { name, paused, received, rejected, rejectedWaiting = 0, functions } = hosted.statusOf(stream);
      const aggregatorOf = (step) =>
        solution.aggregators.find(({ setup }) => setup.stream.name === name && setup.name === step);
      const waiting = await waitingIn(store, hosted, name);
      assert.equal(rejectedWaiting, waiting.length, `${name} miscounts its rejected events`);
      seen.streams.push({
        name,
        paused,
        received,
        rejectedByStream: rejected,
        functions: functions.map(({ name, events }) => ({
          name,
          events,
          sessions: plain(sessionsOf(aggregatorOf(name), clock.nowMs())),
        })),
        waiting,
        results: await this.resultsOf(runtime.context, hosted, name),
      });
    }
    for (const [name, topology] of solution.topologies) {
      seen.topologies.push({ name, nodes: await nodesOf(runtime, hosted, topology) });
    }
    return seen;
  }

  /** Reads on from where it stopped, as a consumer would. */
  private async resultsOf(context, hosted, stream: string) {
    const { results, ids } = (this.resultsSoFar[stream] ??= { results: [], ids: new Set() });
    const read = Reads.of(context).begin({ org: hosted.record.org, lane: 'pages', purpose: 'This page' });
    const stored = await StoredResults.open(read, hosted, stream);
    for await (const { block, rows } of stored.scanRevisions({}, results.length)) {
      const found = Array.from(rows, (row) => block.data(row));
      // A mended result has the id that was typed, which is a plain one.
      for (const { meta } of found.filter(({ meta }) => meta?.id.length > 16)) {
        assert.ok(!ids.has(meta.id) && ids.add(meta.id), `${stream} gave the result ${meta.id} twice`);
      }
      assert.equal(block.last, results.push(...plain(found)), 'results are missing');
    }
    read.end();
    assert.equal(results.length, hosted.ledgerEnd(resultsLedger(stored.stream)), 'results are missing');
    return [...results];
  }
}
