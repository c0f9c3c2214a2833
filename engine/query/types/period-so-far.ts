import { Maker } from '../../results/maker';
import { rangeOf } from '../../results/filter';
import type { Recipe, StreamResult } from '../../results/result';
import { numberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import type { Stream } from '../../streams/stream';
import { msToNanos, nanosToMs } from '../../time/instant';
import type { Interval } from '../../periods/periods';
import { Problem } from '../../model/api/problem';
import type { ResultMeta } from '../../model/api/results';
import { durationMs } from '../../model/duration';
import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { inspectLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import type { Context } from '../view';

export async function periodSoFar(query: Query<'periodSoFar'>, context: Context): Promise<Frame[]> {
  const { engine, nowMs, pacer } = context;
  const solution = engine.solution(query.solution);
  const stream = solution.core.stream(query.stream);
  const sessions = new OpenSessions(stream, query.filters, undefined, solution.elsewhere);
  const { period, recipe } = currentPeriod(stream, sessions, nowMs);
  const range = rangeOf(nanosToMs(period.start), nanosToMs(period.start) + 1);
  const reduction = new Reduction(query, sessions.shape, context);
  const isCurrent = ({ first }: Session): boolean => period.start <= first && first < period.end;
  const sharedKeys = await sessions.sharedKeys(pacer, isCurrent);

  const copied = sessions.copiedIds();
  const idOf = ({ data }: StreamResult): number | undefined =>
    numberOf(sessions.aggregator, (data.meta as ResultMeta | undefined)?.id ?? '');

  const addReleased = (result: StreamResult): void => {
    const part = asReleased(result, recipe, period);
    if (part?.part && !copied.has(idOf(result) ?? 0)) {
      sharedKeys.add(part.part.key);
      reduction.add(part);
    }
  };
  const eachStored = async (after: number, visit: (result: StreamResult) => void): Promise<number> => {
    const stored = await solution.results(stream.name);
    for await (const { block, rows } of stored.scan(range, after)) {
      await pacer.each(rows, (row) => visit(block.result(row)));
    }
    return stored.end;
  };
  const after = await eachStored(0, addReleased);

  const counted = new Set<number>();
  await sessions.each(pacer, (session) => {
    if (isCurrent(session)) {
      counted.add(session.id);
      sessions.feed(reduction, session, sharedKeys);
    }
  });

  // Sessions go on closing between the slices. One that closed before its turn came is found here.
  await eachStored(after, (result) => {
    const id = idOf(result);
    if (id !== undefined && id <= sessions.lastId && !counted.has(id)) {
      addReleased(result);
    }
  });

  const aggregator = { solution: query.solution, stream: stream.name, function: sessions.step.name };
  return reduction.frames((labels) => inspectLink(aggregator, labels, recipe.groupBy));
}

/** Refuses a stream whose stored results may lack a part of the period, since the total would be too low. */
function currentPeriod(stream: Stream, sessions: OpenSessions, nowMs: number): { period: Interval; recipe: Recipe } {
  const { step, aggregator, recipe } = sessions;
  const period = aggregator.settings.rules.periods?.(msToNanos(nowMs));
  const refusal = (why: string): Problem =>
    new Problem(422, `The stream "${stream.name}" has no "period so far": ${why}. Query its open sessions instead`);

  if (!period || !recipe) {
    throw refusal(`its last aggregator, "${step.name}", is no aggregate with a period`);
  }
  const later = stream.steps.slice(stream.steps.indexOf(step) + 1);
  const dropping = later.find(({ kind }) => kind !== 'map' && kind !== 'lookup');
  if (dropping) {
    throw refusal(`"${dropping.name}" may drop the parts that "${step.name}" releases`);
  }
  const { retention } = stream.definition;
  if (retention !== undefined && msToNanos(durationMs(retention)) < period.end - period.start) {
    throw refusal('its retention is shorter than the period');
  }
  return { period, recipe };
}

/** A stored part as the aggregate would release it today, before any map or lookup, like the open sessions. */
function asReleased({ data, time, part }: StreamResult, recipe: Recipe, period: Interval): StreamResult | undefined {
  const meta = data.meta as ResultMeta;
  if (
    !part ||
    Date.parse(meta.end) !== nanosToMs(period.end) ||
    String(part.recipe.groupBy) !== String(recipe.groupBy)
  ) {
    return undefined;
  }
  const maker = Maker.of(recipe);
  const [changed] = maker.unmergeable(part.recipe);
  if (changed !== undefined) {
    throw new Problem(422, `The operation of "${changed}" was changed within this period, so its parts do not add up`);
  }
  const { values, states } = maker.merged([part]);
  return {
    data: { ...maker.grouping.groupOf(part.key), ...values, meta: data.meta ?? null },
    time,
    part: { key: part.key, states, recipe, lookedUp: [] },
  };
}
