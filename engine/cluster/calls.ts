import { z } from 'zod';

import { type Api, operation } from '../api/route';
import { MAX_BODY_BYTES } from '../model/api/events';
import { Problem } from '../model/api/problem';
import type { MetricName } from '../model/query/metrics';
import type { Filter } from '../model/query/parts';
import type { Actor } from '../partition/context';
import type { Runtime } from '../partition/runtime';
import { oldestUnexcusedMs } from '../query/metrics/age-share';
import { timeoutCounts } from '../query/metrics/readings';
import type { Reading } from '../query/metrics/sample';
import { Pacer } from '../query/pacer';
import { OpenSessions } from '../query/sessions';
import { type AggregatorAddress, type Sessions, aggregatorAt, sessionsOf } from '../services/actions/sessions';
import { NothingToUndo } from '../services/actions/trash';
import { loaderOf } from '../services/results/loader';
import { countSessions } from '../services/results/open-sessions';
import type { SessionScope } from '../sessions/counting';
import type { Load } from '../sessions/outlook';
import { encode } from '../store/encoding';
import type { Stored } from '../values/stored';

import { type SavedProspect, type SessionCopies, copiesOf, saveProspect } from './copies';
import { missingProblem } from './partitions';
import type { Worker } from './worker';

export const CALLS_PATH = '/v1/cluster/calls';

/** What home may ask of a partition. Arguments and answers travel as JSON. */
export interface Calls extends Pick<Sessions, 'list' | 'one' | 'events' | 'preview'> {
  /** Gives the number of sessions that it brought back. */
  undo(actor: Actor, solution: string, activity: number): Promise<number>;
  timeoutCounts(place: AggregatorAddress, metrics: readonly MetricName[]): Promise<Reading['values']>;
  oldestUnexcused(place: AggregatorAddress): Promise<number | null>;
  count(place: AggregatorAddress, scope: SessionScope): Promise<number>;
  /** Encoded copies, in base64. Null if more than `limit` pass the filters. */
  copies(place: AggregatorAddress, revision: number, filters: readonly Filter[], limit: number): Promise<string | null>;
  /** The same for `Outlook.ofGroups`. */
  prospects(
    place: AggregatorAddress,
    revision: number,
    filters: readonly Filter[],
    limit: number,
    nowMs: number
  ): Promise<string | null>;
}

function callsOf(runtime: Runtime): Calls {
  const { list, one, events, preview, undo } = sessionsOf(runtime);
  const { clock } = runtime.context;
  return {
    list,
    one,
    events,
    preview,
    undo: (...request) =>
      undo(...request).then(
        ({ affected }) => affected,
        (error: unknown) => (error instanceof NothingToUndo ? 0 : Promise.reject(error))
      ),
    timeoutCounts: async (place, metrics) =>
      timeoutCounts(await aggregatorAt(runtime, place), { nowMs: clock.nowMs(), pacer: new Pacer(), metrics }),
    oldestUnexcused: async (place) =>
      oldestUnexcusedMs(await aggregatorAt(runtime, place), { nowMs: clock.nowMs(), pacer: new Pacer() }),
    count: async (place, scope) => countSessions(await aggregatorAt(runtime, place), scope, new Pacer()),
    async copies(place, revision, filters, limit) {
      const { open, pacer, load, answer } = await readingAt(runtime, place, revision, filters);
      const { aggregator } = open;
      const [{ outlook }, nowMs] = [aggregator, clock.nowMs()];
      const wanted: number[] = [];
      await open.each(pacer, (session) => wanted.length > limit || wanted.push(session.id));
      if (wanted.length > limit) {
        return null;
      }
      const copies: SessionCopies[] = [];
      if (!outlook?.changesValues) {
        await pacer.each(copiesOf(aggregator, wanted, nowMs), (some) => copies.push(some));
        return answer(copies);
      }
      for (const slice of outlook.ofSessions(wanted, nowMs)) {
        const prospects = await load(slice);
        copies.push(...copiesOf(aggregator, [...prospects.keys()], nowMs, prospects));
      }
      return answer(copies);
    },
    async prospects(place, revision, filters, limit, nowMs) {
      const { open, load, answer } = await readingAt(runtime, place, revision, filters);
      const saved: SavedProspect[] = [];
      for (const slice of open.aggregator.outlook?.ofGroups?.((key) => open.takesGroup(key), nowMs) ?? []) {
        if (saved.push(...(await load(slice)).map(saveProspect)) > limit) {
          return null;
        }
      }
      return answer(saved);
    },
  };
}

interface QueryReading {
  open: OpenSessions;
  pacer: Pacer;
  load: Load;
  /** Encodes what has been read. Throws a Problem if the solution is not that of the query. */
  answer(content: Stored): Promise<string>;
}

async function readingAt(
  runtime: Runtime,
  place: AggregatorAddress,
  revision: number,
  filters: readonly Filter[]
): Promise<QueryReading> {
  const hosted = (await runtime.state()).hosted(place.org, place.solution);
  const { solution, record } = hosted;
  const pacer = new Pacer();
  return {
    open: new OpenSessions(solution.stream(place.stream), filters, place.function),
    pacer,
    load: loaderOf(runtime, hosted, pacer),
    async answer(content) {
      // A session that closed before its turn is in a message only once that has been committed.
      const isSame = await runtime.run(({ state }) => state.find(place.org, place.solution)?.solution === solution);
      if (!isSame || record.revision !== revision) {
        throw new Problem(503, 'The solution was changed meanwhile');
      }
      return encode(content).toString('base64');
    },
  };
}

const callSchema = z.strictObject({
  partition: z.string(),
  name: z.enum([
    'list',
    'one',
    'events',
    'preview',
    'undo',
    'timeoutCounts',
    'oldestUnexcused',
    'count',
    'copies',
    'prospects',
  ]),
  args: z.array(z.unknown()),
});

export function callRoute(api: Api, workers: ReadonlyMap<string, Worker>): void {
  const schema = { ...operation('Admin', 'Between the engines of a cluster'), body: callSchema };
  api.post(CALLS_PATH, { schema, bodyLimit: MAX_BODY_BYTES }, async ({ caller, body: { partition, name, args } }) => {
    if (!caller.isRoot) {
      throw new Problem(403, "Only the cluster's own engines call this");
    }
    const worker = workers.get(partition);
    const isCurrent = await (worker && Promise.all([worker.claim.confirm(), worker.catchUp()]).catch(() => undefined));
    if (!worker || !isCurrent) {
      throw missingProblem([partition], 'It does not run here.');
    }
    const call = callsOf(worker.runtime)[name] as (...given: unknown[]) => Promise<unknown>;
    return { answer: await call(...args) };
  });
}
