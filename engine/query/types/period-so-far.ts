import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { inspectLink } from '../links';
import { OwnValues } from '../own-values';
import { presentOf } from '../present';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import { addProspects } from '../so-far/prospects';
import { addSessionsAndResults } from '../so-far/sessions-and-results';
import type { NeedsStates, QueryContext } from '../view';

export async function periodSoFar(query: Query<'periodSoFar'>, context: QueryContext): Promise<Frame[]> {
  const solution = context.engine.solution(query.solution);
  const stream = solution.core.stream(query.stream);
  const sessions = new OpenSessions(stream, query.filters, undefined, solution.elsewhere);
  const present = presentOf(stream, sessions.step, context.nowMs);
  const source = { solution, stream: stream.name, range: present.range, present };
  const reduction = new Reduction(query, sessions.shape, context, source);
  const needsStates: NeedsStates = (block, row) =>
    reduction.needsParts || reduction.mayHaveGap((field) => block.column(field).value(row));
  const ownValues = new OwnValues(sessions, present, needsStates, context.memory);

  const add = sessions.aggregator.outlook?.ofGroups ? addProspects : addSessionsAndResults;
  await add({ ...source, filters: query.filters, sessions, reduction, ownValues }, context);

  const aggregator = { solution: query.solution, stream: stream.name, function: sessions.step.name };
  return reduction.frames((labels) => inspectLink(aggregator, labels, sessions.aggregator.grouping.fields));
}
