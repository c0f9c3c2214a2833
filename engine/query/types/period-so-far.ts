import { Problem } from '../../model/api/problem';
import { durationMs } from '../../model/duration';
import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import type { Interval } from '../../periods/periods';
import type { ResultBlock } from '../../results/block/block';
import type { Recipe } from '../../results/result';
import { numberOf } from '../../sessions/selection';
import type { Session } from '../../sessions/table/session';
import type { Stream } from '../../streams/stream';
import { msToNanos } from '../../time/instant';
import { detach } from '../../values/grouping';
import type { Doubts } from '../doubts/doubts';
import { textOf } from '../filters';
import { inspectLink } from '../links';
import { ownValuesReader } from '../own-values';
import { Reduction } from '../reduce/reduction';
import { OpenSessions } from '../sessions';
import { NumberList } from '../shared-groups';
import type { NeedsStates, QueryContext } from '../view';

const KEY_BYTES = 150;

export async function periodSoFar(query: Query<'periodSoFar'>, context: QueryContext): Promise<Frame[]> {
  const { engine, nowMs, pacer, memory } = context;
  const solution = engine.solution(query.solution);
  const stream = solution.core.stream(query.stream);
  const sessions = new OpenSessions(stream, query.filters, undefined, solution.elsewhere);
  const { period, recipe } = currentPeriod(stream, sessions, nowMs);
  const range = { from: period.start, to: period.end };
  const reduction = new Reduction(query, sessions.shape, context, { solution, stream: stream.name, range, period });
  const doubts = reduction.doubts as Doubts;
  const isCurrent = ({ first }: Session): boolean => period.start <= first && first < period.end;
  const shared = await sessions.sharedGroups(context, isCurrent);
  const textAt = (block: ResultBlock, row: number, field: string): string => textOf(block.column(field).value(row));
  const sessionAt = (block: ResultBlock, row: number): number =>
    numberOf(sessions.aggregator, textAt(block, row, 'meta.id')) ?? Infinity;

  const stored = await solution.results(stream.name);
  for await (const { block, rows } of stored.scan(range)) {
    doubts.glance({ block, rows });
    await pacer.each(rows, (row) => block.parts?.has(row) && shared.add(block.parts.key(row)));
  }
  await doubts.survey(stored);
  if (doubts.hasSeveralCuts) {
    shared.addAll();
  }
  // A copy from another partition stays open here even once it is released there.
  const released = new NumberList(memory);
  for await (const { block, rows } of sessions.areCopies ? stored.scanRevisions(range) : []) {
    await pacer.each(rows, (row) => released.add(sessionAt(block, row)));
  }

  // Sessions go in before results, so that a result's formulas are those of the two together.
  const counted = new NumberList(memory);
  await sessions.each(pacer, (session) => {
    if (isCurrent(session) && !released.has(session.id)) {
      counted.add(session.id);
      if (shared.has(session.key) || !reduction.keepsGroupsApart) {
        doubts.addSession(session);
      }
      sessions.feed(reduction, session, shared);
    }
  });

  const needsStates: NeedsStates = (block, row) =>
    reduction.needsParts || reduction.mayHaveGap((field) => block.column(field).value(row));
  const ownValues = ownValuesReader(sessions, period, needsStates, memory);
  const add = (block: ResultBlock, row: number): void => {
    const result = ownValues(block, row);
    if (result) {
      reduction.add(result);
    }
  };
  // Sessions go on closing between the slices. One that closed before its turn came is found here, in a new revision.
  const replaced = new Set<string>();
  const later = await solution.results(stream.name);
  for await (const { block, rows } of sessions.areCopies ? [] : later.scanRevisions(range, stored.end)) {
    await pacer.each(rows, (row) => {
      const id = sessionAt(block, row);
      if (id <= sessions.lastId && !counted.has(id)) {
        if (Number(textAt(block, row, 'meta.revision')) > 1) {
          memory.take(KEY_BYTES);
          replaced.add(detach(textAt(block, row, 'meta.key')));
        }
        doubts.addStored(block, row);
        add(block, row);
      }
    });
  }
  for await (const { block, rows } of stored.scan(range)) {
    await pacer.each(
      rows,
      (row) => (replaced.size > 0 && replaced.has(textAt(block, row, 'meta.key'))) || add(block, row)
    );
  }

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
    throw refusal(`"${dropping.name}" may drop the results that "${step.name}" releases`);
  }
  const { retention } = stream.definition;
  if (retention !== undefined && msToNanos(durationMs(retention)) < period.end - period.start) {
    throw refusal('its retention is shorter than the period');
  }
  return { period, recipe };
}
