import { isDeepStrictEqual } from 'node:util';

import type { OpenSessions } from '../../model/api/results';
import { lengthMsOf } from '../../model/definition/step-checks';
import type { Hosted } from '../../partition/hosted';
import { type Periods, extentAround } from '../../periods/periods';
import type { Pacer } from '../../query/pacer';
import { type ResultFilter, type TimeRange, rangeMsOf } from '../../results/filter';
import type { Aggregator } from '../../sessions/aggregator';
import { type SessionScope, countsIn } from '../../sessions/counting';
import type { Stream } from '../../streams/stream';
import { msToNanos } from '../../time/instant';
import { isFields } from '../../values/fields';
import { scalarText } from '../../values/grouping';

/** The sessions that would add to some results. */
export interface OpenCount {
  /** Null if a part of a cluster did not answer. */
  total: number | null;
  byAggregator: OpenSessions[];
}

export async function countSessions({ table }: Aggregator, scope: SessionScope, pacer: Pacer): Promise<number> {
  let total = 0;
  for (const count of countsIn(table, scope)) {
    total += count;
    await pacer.pauseIfDue();
  }
  return total;
}

/** In the stream and in those that feed it. Count before the results are opened, so that none is missed by both. */
export async function openSessionsOf(
  hosted: Hosted,
  stream: string,
  filter: ResultFilter,
  pacer: Pacer
): Promise<OpenCount> {
  const { elsewhere } = hosted;
  const open: OpenCount = { total: 0, byAggregator: [] };
  // From the source on, so that what is released meanwhile is met again further down.
  for (const [aggregator, scope] of scopesOf(hosted.solution.stream(stream), filter).reverse()) {
    const sessions = await (elsewhere ? elsewhere.count(aggregator, scope) : countSessions(aggregator, scope, pacer));
    if (sessions === null) {
      return { ...open, total: null };
    }
    if (sessions > 0) {
      open.total = (open.total ?? 0) + sessions;
      open.byAggregator.push({ stream: aggregator.setup.stream.name, function: aggregator.setup.name, sessions });
    }
  }
  return open;
}

type Wanted = ReadonlyArray<{ field: string; text: string }>;

/** Each aggregator comes before those that feed it. One that is reached by ways which differ is counted whole. */
function scopesOf(last: Stream, { group = {}, ...range }: ResultFilter): Array<[Aggregator, SessionScope]> {
  const wanted = Object.entries(group).flatMap(([field, value]) =>
    Array.isArray(value) || isFields(value) ? [] : { field, text: scalarText(value) }
  );
  const scopes = new Map<Aggregator, SessionScope>();
  for (const [aggregator, scope] of carriedBack(last, range, wanted)) {
    const isSame = isDeepStrictEqual(scopes.get(aggregator) ?? scope, scope);
    scopes.delete(aggregator);
    scopes.set(aggregator, isSame ? scope : { ...rangeMsOf({}), texts: [] });
  }
  return [...scopes];
}

/** Carries the filter back through the functions, last first. What cannot be carried past one is dropped. */
function* carriedBack(stream: Stream, asked: TimeRange, groups: Wanted): Generator<[Aggregator, SessionScope]> {
  let [range, wanted] = [asked, groups];
  for (const { aggregator, traits } of stream.steps.toReversed()) {
    const { results, keyFields, sets, removes } = traits;
    wanted = wanted.filter(({ field }) =>
      results ? !results.isOpen && keyFields.includes(field) : ![...sets, ...removes].some((set) => overlap(set, field))
    );
    if (aggregator) {
      const { periods } = aggregator.settings.rules;
      const starts = range;
      range = results && periods ? timesOf(range, periods) : range;
      if (traits.every !== undefined && range.to !== undefined) {
        // The last period that starts in the range takes the steps after its first too.
        range = { ...range, to: range.to + msToNanos(lengthMsOf(traits.period as string) - lengthMsOf(traits.every)) };
      }
      const { fields } = aggregator.grouping;
      const texts = wanted.map(({ field, text }): [number, string] => [fields.indexOf(field), text]);
      yield [
        aggregator,
        { ...rangeMsOf(periods?.anchoring ? starts : range), texts: texts.filter(([index]) => index >= 0) },
      ];
    }
  }
  for (const source of stream.sources) {
    // A branch with a time field of its own may put any result of its source into the range.
    yield* carriedBack(source, stream.definition.time.field === undefined ? range : {}, wanted);
  }
}

/** Whether one field is the other, or lies within it. */
function overlap(one: string, other: string): boolean {
  return `${one}.`.startsWith(`${other}.`) || `${other}.`.startsWith(`${one}.`);
}

/** The times of the periods that begin in a range. */
function timesOf({ from, to }: TimeRange, periods: Periods): TimeRange {
  const nextStart = (time: bigint | undefined): bigint | undefined =>
    time === undefined ? time : extentAround(periods, time - 1n).end;
  return { from: periods.anchoring ? from : nextStart(from), to: nextStart(to) };
}
