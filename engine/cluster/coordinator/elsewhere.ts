import { setTimeout as sleep } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import { MINUTE_MS, SECOND_MS } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { Pacer } from '../../query/pacer';
import { counted } from '../../query/refusals';
import type { Elsewhere } from '../../query/view';
import type { Recipe } from '../../results/result';
import type { AggregatorAddress } from '../../services/actions/sessions';
import type { Aggregator } from '../../sessions/aggregator';
import { takesEverySession } from '../../sessions/counting';
import { SessionTable } from '../../sessions/table/session-table';
import { decode } from '../../store/encoding';
import type { Stored } from '../../values/stored';
import type { Censuses } from '../censuses';
import { type SavedProspect, type SessionCopies, loadCopies, loadProspect } from '../copies';
import { drain } from '../exchange/messages';
import type { Member } from '../member';
import type { Peers } from '../peers';

import { collectionsOf } from './health';

/** A query reads them all in the engine that runs home. */
const MAX_COPIED_SESSIONS = 500_000;

const PATIENCE_MS = 2 * SECOND_MS;

const TIMEOUT_METRICS = ['overdueSessions', 'sessionsWithoutTimeout'] as const;

/** Undefined if it fails, or takes long. */
function ifPrompt<Answer>(asked: Promise<Answer>): Promise<Answer | undefined> {
  return Promise.race([asked.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}

/** Lets home's queries read one solution's open sessions. */
export function elsewhereOf({ record, solution }: Hosted, member: Member, censuses: Censuses, peers: Peers): Elsewhere {
  const placeOf = ({ setup }: Aggregator): AggregatorAddress => ({
    org: record.org,
    solution: record.name,
    stream: setup.stream.name,
    function: setup.name,
  });

  /** Asks the partitions that have sessions, and waits until all that they have released is stored. */
  async function gather<Saved extends Stored, Item>(
    aggregator: Aggregator,
    ask: (holders: readonly string[], limit: number) => Promise<Array<string | null>>,
    load: (saved: Saved) => Item[]
  ): Promise<Item[]> {
    const { holders, sessions: total } = censuses.of(aggregator.stateId);
    // Groups are spread evenly, so a partition with twice its share of the limit says that the whole is too much.
    const limit =
      total <= MAX_COPIED_SESSIONS ? MAX_COPIED_SESSIONS : Math.ceil((2 * MAX_COPIED_SESSIONS) / holders.length);
    const pacer = new Pacer();
    const items: Item[] = [];
    for (const answer of await ask(holders, limit)) {
      const all = answer === null ? [] : decode<Saved[]>(Buffer.from(answer, 'base64'));
      await pacer.each(all, (saved) => items.push(...load(saved)));
      if (answer === null || items.length > MAX_COPIED_SESSIONS) {
        throw new Problem(
          422,
          `In a cluster a query reads at most ${counted(MAX_COPIED_SESSIONS)} open sessions. Filter it by a group field`
        );
      }
    }
    const results = [solution.stream(aggregator.setup.stream.name).record.stateId];
    if (!(await drain(member.database.sql, results, AbortSignal.timeout(MINUTE_MS)))) {
      throw new Problem(503, 'The results that have been released are not all stored yet. Try again');
    }
    return items;
  }

  return {
    census: ({ stateId }) => censuses.of(stateId),

    missingPartitions: () => collectionsOf(member, [{ solution }]).flatMap(({ missing }) => missing).length,

    /** Stored results must stay readable while a partition hangs, so it waits only briefly. */
    async count(aggregator, scope) {
      const { holders, sessions } = censuses.of(aggregator.stateId);
      if (sessions === 0 || takesEverySession(scope)) {
        return sessions;
      }
      const counts = await ifPrompt(peers.askAll(holders, 'count', placeOf(aggregator), scope));
      return counts?.reduce((sum, count) => sum + count, 0) ?? null;
    },

    async sessions(aggregator, filters) {
      const table = new SessionTable(aggregator.tableSetup);
      const sessions = await gather(
        aggregator,
        (holders, limit) => peers.askAll(holders, 'copies', placeOf(aggregator), record.revision, filters, limit),
        (some: SessionCopies) => loadCopies(table, some)
      );
      return sessions.sort((one, other) => one.createdAtMs - other.createdAtMs || one.id - other.id);
    },

    prospects: (aggregator, filters, nowMs) =>
      gather(
        aggregator,
        (holders, limit) =>
          peers.askAll(holders, 'prospects', placeOf(aggregator), record.revision, filters, limit, nowMs),
        (saved: SavedProspect) => [loadProspect(aggregator.recipe as Recipe, saved)]
      ),

    /** While a partition is missing or hangs, no session is excused, since its own do not leave. */
    async oldestUnexcusedMs(aggregator) {
      const { holders, oldestMs } = censuses.of(aggregator.stateId);
      const answers = await ifPrompt(peers.askAll(holders, 'oldestUnexcused', placeOf(aggregator)));
      const times = (answers ?? [oldestMs]).filter((timeMs) => timeMs !== null);
      return times.length > 0 ? Math.min(...times) : null;
    },

    /** Null while a partition is missing, since a part of the count would look like all is well. */
    async timeoutCounts(aggregator, metrics) {
      const wanted = TIMEOUT_METRICS.filter((metric) => metrics.includes(metric));
      const holders = wanted.length > 0 ? censuses.of(aggregator.stateId).holders : [];
      const counts = await peers.askAll(holders, 'timeoutCounts', placeOf(aggregator), wanted).catch(() => undefined);
      return Object.fromEntries(
        wanted.map((metric) => [metric, counts?.reduce((sum, values) => sum + (values[metric] ?? 0), 0) ?? null])
      );
    },
  };
}
