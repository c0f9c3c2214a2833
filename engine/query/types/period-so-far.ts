import { Problem } from '../../model/api/problem';
import { durationMs } from '../../model/duration';
import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import type { Interval } from '../../periods/periods';
import { type Allowance, checkRoom } from '../../results/allowance';
import type { ResultBlock } from '../../results/block/block';
import { rangeOf } from '../../results/filter';
import { Maker } from '../../results/maker';
import type { Recipe, StreamResult } from '../../results/result';
import { numberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import type { Stream } from '../../streams/stream';
import { formatInstant, msToNanos, nanosToMs } from '../../time/instant';
import { textOf } from '../filters';
import { inspectLink } from '../links';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import { NumberList } from '../shared-groups';
import type { QueryContext } from '../view';

export async function periodSoFar(query: Query<'periodSoFar'>, context: QueryContext): Promise<Frame[]> {
  const { engine, nowMs, pacer, memory } = context;
  const solution = engine.solution(query.solution);
  const stream = solution.core.stream(query.stream);
  const sessions = new OpenSessions(stream, query.filters, undefined, solution.elsewhere);
  const { period, recipe } = currentPeriod(stream, sessions, nowMs);
  const range = rangeOf(nanosToMs(period.start), nanosToMs(period.start) + 1);
  const reduction = new Reduction(query, sessions.shape, context);
  const isCurrent = ({ first }: Session): boolean => period.start <= first && first < period.end;
  const shared = await sessions.sharedGroups(context, isCurrent);

  const copied = sessions.copiedIds();
  const asToday = todayReader(recipe, period, reduction.needsParts, memory);
  const addStored = async (after: number, takes?: (id: number | undefined) => boolean): Promise<number> => {
    const stored = await solution.results(stream.name);
    for await (const { block, rows } of stored.scan(range, after)) {
      const idAt = (row: number): number | undefined =>
        numberOf(sessions.aggregator, textOf(block.column('meta.id').value(row)));
      await pacer.each(rows, (row) => {
        const isWanted = (takes?.(idAt(row)) ?? true) && (copied.size === 0 || !copied.has(idAt(row) ?? 0));
        const result = isWanted && asToday(block, row);
        if (result) {
          shared.add(block.parts?.key(row) as string);
          reduction.add(result);
        }
      });
    }
    return stored.end;
  };
  const after = await addStored(0);

  const counted = new NumberList(memory);
  await sessions.each(pacer, (session) => {
    if (isCurrent(session)) {
      counted.add(session.id);
      sessions.feed(reduction, session, shared);
    }
  });

  // Sessions go on closing between the slices. One that closed before its turn came is found here.
  await addStored(after, (id) => id !== undefined && id <= sessions.lastId && !counted.has(id));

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
  const dropping = later.find(({ traits }) => traits.selects);
  if (dropping) {
    throw refusal(`"${dropping.name}" may drop the parts that "${step.name}" releases`);
  }
  const { retention } = stream.definition;
  if (retention !== undefined && msToNanos(durationMs(retention)) < period.end - period.start) {
    throw refusal('its retention is shorter than the period');
  }
  return { period, recipe };
}

/**
 * Reads a stored part as the aggregate would release it today, before any map or lookup, like the open sessions. Gives
 * nothing for a result that is no part of this period.
 */
function todayReader(
  recipe: Recipe,
  period: Interval,
  withStates: boolean,
  memory: Allowance
): (block: ResultBlock, row: number) => StreamResult | undefined {
  const maker = Maker.of(recipe);
  const end = formatInstant(period.end);
  const isSame = new Map<Recipe, boolean>();
  return (block, row) => {
    const { parts } = block;
    const then = parts?.has(row) && parts.end(row) === end ? parts.recipe(row) : undefined;
    if (!parts || !then || Maker.of(then).groupingText !== maker.groupingText) {
      return undefined;
    }
    if (!isSame.has(then)) {
      const [changed] = maker.unmergeable(then);
      if (changed !== undefined) {
        throw new Problem(
          422,
          `The operation of "${changed}" was changed within this period, so its parts do not add up`
        );
      }
      isSame.set(then, !then.renamed && JSON.stringify(then) === JSON.stringify(recipe));
    }
    if (isSame.get(then) && !withStates) {
      return block.shown(row);
    }
    checkRoom(memory, parts.decodingBytes());
    const { values, states } = maker.merged([parts.part(row)]);
    const key = parts.key(row);
    return {
      data: { ...maker.grouping.groupOf(key), ...values, meta: block.data(row).meta ?? null },
      time: block.times.get(row),
      part: { key, states, recipe, lookedUp: [] },
    };
  };
}
