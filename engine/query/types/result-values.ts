import type { Frame, Notice } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { stillOpenNotices } from '../doubts/still-open';
import { incompleteNotices, withNotices } from '../frames/notices';
import { resultsLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { resultShape, type Shape } from '../shape';
import { resultsIn } from '../sliding';
import { periodText, resultRangeOf, type Steps, stepsOf } from '../steps';
import type { QueryContext } from '../view';

export async function resultValues(query: Query<'resultValues'>, context: QueryContext): Promise<Frame[]> {
  const solution = context.engine.solution(query.solution);
  const shape = resultShape(solution.core, query.stream);
  const steps = query.mode === 'series' ? stepsOf(context, shape, query.step) : undefined;
  const { stored, ...starts } = await resultsIn(solution, query.stream, shape, context);
  const range = resultRangeOf(starts);
  const reduction = new Reduction(query, shape, context, { solution, stream: query.stream, range }, steps?.pointOf);

  await reduction.addStored(stored, range);
  const open = await stillOpenNotices(query, shape, reduction.doubts?.seenToMs ?? -Infinity, context);
  const frames = await reduction.frames(
    (labels) => resultsLink(query.solution, query.stream, labels, shape.groupBy),
    open
  );
  return steps ? withNotices(frames, stepNotices(frames, steps, shape, context)) : frames;
}

function stepNotices(frames: Frame[], { name, spans }: Steps, shape: Shape, context: QueryContext): Notice[] {
  const times = frames.flatMap(({ fields: [time] }) => (time ? [time.values as number[]] : []));
  return times.length > 0
    ? [...widerNotices(name, shape), ...(spans ? incompleteNotices(times, spans, context) : [])]
    : [];
}

function widerNotices(step: string | undefined, { period, every }: Shape): Notice[] {
  if (step === undefined || period === undefined) {
    return [];
  }
  const finer = `${every === undefined ? 'the period' : 'that of the sliding periods'} (${periodText(every ?? period)})`;
  return [{ severity: 'info', text: `The step (${step}) is wider than ${finer}, so a point can stand for several.` }];
}
