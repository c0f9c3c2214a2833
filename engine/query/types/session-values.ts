import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { nanosToMs } from '../../time/instant';
import { inspectLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import { SharedGroups } from '../shared-groups';
import type { QueryContext } from '../view';

const GROUP_BYTES = 150;

export async function sessionValues(query: Query<'sessionValues'>, context: QueryContext): Promise<Frame[]> {
  const { engine } = context;
  const { solution, stream, filters } = query;
  const { core, elsewhere, load } = engine.solution(solution);
  const sessions = new OpenSessions(core.stream(stream), filters, query.function, elsewhere);
  const reduction = new Reduction(query, sessions.shape, context);

  const shared = await sessions.sharedGroups(context);
  if (sessions.recipe?.everyMs === undefined) {
    await sessions.eachWithValues(context, load, (session) => sessions.feed(reduction, session, shared));
  } else {
    const chosen = await latestSteps(sessions, shared, context);
    const none = new SharedGroups(context.memory);
    await sessions.eachWithValues(context, load, (session) => {
      if ((chosen.get(session.key)?.id ?? session.id) === session.id) {
        sessions.feed(reduction, session, none);
      }
    });
  }

  const aggregator = { solution, stream, function: sessions.step.name };
  return reduction.frames((labels) => inspectLink(aggregator, labels, sessions.shape.groupBy));
}

/** Sliding periods overlap, so of a group's open steps just one counts: the latest that has begun, or else the next. */
async function latestSteps(
  sessions: OpenSessions,
  shared: SharedGroups,
  { pacer, memory, nowMs }: QueryContext
): Promise<Map<string, { id: number }>> {
  const chosen = new Map<string, { id: number; rank: number }>();
  await sessions.each(pacer, (session) => {
    const { key, id } = session;
    const startMs = nanosToMs(sessions.aggregator.boundsOf(session).start);
    const rank = startMs <= nowMs ? startMs : -startMs;
    if (shared.has(key) && rank > (chosen.get(key)?.rank ?? -Infinity)) {
      memory.take(chosen.has(key) ? 0 : GROUP_BYTES + 2 * key.length);
      chosen.set(key, { id, rank });
    }
  });
  return chosen;
}
