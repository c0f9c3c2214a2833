import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { inspectLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import type { QueryContext } from '../view';

export async function sessionValues(query: Query<'sessionValues'>, context: QueryContext): Promise<Frame[]> {
  const { engine, pacer } = context;
  const { solution, stream, filters } = query;
  const { core, elsewhere } = engine.solution(solution);
  const sessions = new OpenSessions(core.stream(stream), filters, query.function, elsewhere);
  const reduction = new Reduction(query, sessions.shape, context);

  const shared = await sessions.sharedGroups(context);
  await sessions.each(pacer, (session) => sessions.feed(reduction, session, shared));

  const aggregator = { solution, stream, function: sessions.step.name };
  return reduction.frames((labels) => inspectLink(aggregator, labels, sessions.shape.groupBy));
}
