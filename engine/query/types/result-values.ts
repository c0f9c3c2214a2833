import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { stillOpenNotices } from '../doubts/still-open';
import { resultsLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { resultShape } from '../shape';
import { resultsIn } from '../sliding';
import { pointsOf, resultRangeOf } from '../steps';
import type { QueryContext } from '../view';

export async function resultValues(query: Query<'resultValues'>, context: QueryContext): Promise<Frame[]> {
  const solution = context.engine.solution(query.solution);
  const shape = resultShape(solution.core, query.stream);
  const pointOf = query.mode === 'series' ? pointsOf(context, shape) : undefined;
  const { stored, ...starts } = await resultsIn(solution, query.stream, shape, context);
  const range = resultRangeOf(starts);
  const reduction = new Reduction(query, shape, context, { solution, stream: query.stream, range }, pointOf);

  await reduction.addStored(stored, range);
  const open = await stillOpenNotices(query, shape, reduction.doubts?.seenToMs ?? -Infinity, context);
  return reduction.frames((labels) => resultsLink(query.solution, query.stream, labels, shape.groupBy), open);
}
