import { fulfil } from '../../partition/loading';
import { suppliesOf } from '../../plan/ways';
import { numberOf } from '../../sessions/selection';
import { changesField } from '../../streams/rejected/path';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { StoredResults } from '../results/results';

import { type Bucket, type Candidates, type Search, candidatesIn, groupsOf } from './candidates';
import { carriedInto } from './carried';
import {
  type Claim,
  type Level,
  type Subject,
  claimOfResult,
  inexact,
  pendingIn,
  stepsBetween,
  suppliersOf,
} from './claims';
import { keeperOf, lastKept, whyNotKept } from './coverage';
import type { WantedGroup } from './group-filter';
import { inputsOf } from './inputs';
import { withStepsOf } from './steps';

interface Times {
  fromMs: number;
  toMs: number;
}

/** The events behind a result or a session, and where the index finds them again. */
export interface Behind extends Times {
  /** Ascending. */
  numbers: Float64Array;
  groups: WantedGroup[];
  /** Those of them that lie in an earlier period, and whose readings a counter or a level goes on from. */
  carried?: readonly number[];
}

/** The results or sessions that a subject rests on, of an aggregator that takes the events of `root` as they are. */
export interface Foundation {
  subject: Subject;
  root: Stream;
  level: Level;
  claims: Claim[];
}

function timesOf(claims: readonly Claim[]): Times {
  const times = { fromMs: Infinity, toMs: -Infinity };
  for (const { first, last, period } of claims) {
    times.fromMs = Math.min(times.fromMs, nanosToMs(period?.start ?? first));
    times.toMs = Math.max(times.toMs, nanosToMs(period ? period.end - 1n : last) + 1);
  }
  return times;
}

/** So many of the candidates from one on, if their times are those of the claim. */
function runOf({ numbers, timesMs }: Candidates, from: number, { count, first, last }: Claim): number[] | undefined {
  const times = timesMs.slice(from, from + count);
  const isBorneOut =
    from >= 0 &&
    times.length === count &&
    times.reduce((least, ms) => Math.min(least, ms), Infinity) === nanosToMs(first) &&
    times.reduce((most, ms) => Math.max(most, ms), -Infinity) === nanosToMs(last);
  return isBorneOut ? numbers.slice(from, from + count) : undefined;
}

/** All its events lie between its first and its last, so if there are no others there, those are they. */
function allWithin(
  own: Candidates,
  others: readonly Candidates[],
  { count, first, last }: Claim
): number[] | undefined {
  const [firstMs, lastMs] = [nanosToMs(first), nanosToMs(last)];
  const within = ({ numbers, timesMs }: Candidates): number[] =>
    numbers.filter((_, at) => (timesMs[at] as number) >= firstMs && (timesMs[at] as number) <= lastMs);
  return [own, ...others].flatMap(within).length === count ? within(own) : undefined;
}

/** Whether a group has one session of a period at a time, which takes its events in the order of their arrival at one stream. */
function takesInTurn({ stream, step, aggregator: { settings, setup } }: Level): boolean {
  const isOneWay = suppliesOf(stream, stream.steps.indexOf(step)).length === 1;
  return isOneWay && (!settings.rules.splitsByTime || !setup.upstream.onEventTime);
}

/** If its group's results and open session account for all the group's events, each has the next so many. */
async function inItsTurn(
  search: Search,
  { subject: { level, claim, stream }, root }: Foundation,
  pending: number,
  upTo: number
): Promise<number[] | undefined> {
  const { period } = claim;
  const turnOf = ({ holder }: Claim): number =>
    numberOf(level.aggregator, String(holder).replace(/_[^_]*$/, '')) ?? NaN;
  const results: Claim[] = [];
  const stored = await StoredResults.open(search.read, search.hosted, stream.name);
  for await (const { block, rows } of stored.scan({ from: period?.start, to: period?.end })) {
    const claims = Array.from(rows, (row) => claimOfResult(level, stream, block.shown(row)));
    results.push(...claims.flatMap((each) => (each?.group === claim.group ? each : [])));
  }
  const [candidates] = (await candidatesIn(search, { root, level }, [claim], {
    ...(period && timesOf([claim])),
    upTo,
  })) as [Candidates];
  const countOf = (claims: Claim[]): number => claims.reduce((sum, { count }) => sum + count, 0);
  const earlier = results.filter((each) => turnOf(each) < turnOf(claim));
  const isAll = countOf(results) + pending === candidates.numbers.length && !results.map(turnOf).some(Number.isNaN);
  return isAll ? runOf(candidates, countOf(earlier), claim) : undefined;
}

export async function foundationsOf(
  search: Search,
  subject: Subject,
  level = subject.level,
  held = [subject.claim]
): Promise<Foundation[]> {
  const { roots } = suppliersOf(level.stream, level.step);
  const foundations: Foundation[] = [];
  const { read, hosted } = search;
  const own = await fulfil(withStepsOf(level.aggregator, held), read.store, [], () => read.pacer.pauseIfDue());
  for (const { maker, claims } of await inputsOf(read, hosted, level, own)) {
    foundations.push(
      ...(maker
        ? await foundationsOf(search, subject, maker, claims)
        : roots.map((root) => ({ subject, root, level, claims })))
    );
  }
  return foundations;
}

function behind(
  { root, level }: Foundation,
  buckets: readonly Bucket[],
  times: Times,
  parts: readonly number[][]
): Behind {
  return { ...times, numbers: Float64Array.from(new Set(parts.flat())).sort(), groups: groupsOf(root, level, buckets) };
}

function carriedOnlyIn({ carried = [] }: Behind, other: Behind): number[] {
  const own = new Set(carried.length > 0 ? other.numbers : []);
  other.carried?.forEach((number) => own.delete(number));
  return carried.filter((number) => !own.has(number));
}

/** One that has expired is left out. */
async function carriedBehind(search: Search, foundation: Foundation, upTo: number): Promise<Behind> {
  const { level, claims } = foundation;
  const readings = await fulfil(carriedInto(level.aggregator, claims), search.read.store);
  const times = timesOf(readings.map((reading) => ({ ...reading, period: undefined })));
  const found = readings.length > 0 ? await candidatesIn(search, foundation, readings, { ...times, upTo }) : [];
  const carried = found.flatMap(({ numbers, timesMs }, at) =>
    numbers.filter((_, place) => timesMs[place] === nanosToMs((readings[at] as Claim).first))
  );
  return { ...behind(foundation, readings, times, [carried]), carried };
}

export function unionOf(all: readonly Behind[]): Behind {
  const [first = { ...timesOf([]), numbers: new Float64Array(), groups: [] }, ...others] = all;
  return others.reduce(
    (one, other) => ({
      fromMs: Math.min(one.fromMs, other.fromMs),
      toMs: Math.max(one.toMs, other.toMs),
      numbers: Float64Array.from(new Set([...one.numbers, ...other.numbers])).sort(),
      groups: [...one.groups, ...other.groups],
      carried: [...new Set([...carriedOnlyIn(one, other), ...carriedOnlyIn(other, one)])],
    }),
    first
  );
}

/** Throws a Problem unless they bear out what the results say. The solution must be as it is stored when this is called. */
export async function countedBehind(search: Search, foundation: Foundation): Promise<Behind> {
  const { subject, root, level, claims: all } = foundation;
  const claims = all.filter(({ count }) => count > 0);
  const [upTo, times] = [lastKept(search.hosted, root), timesOf(claims)];
  const pending = claims.map((claim) => pendingIn(level.aggregator, claim));
  const found = claims.length > 0 ? await candidatesIn(search, foundation, claims, { ...times, upTo }) : [];
  // Only the events of all the streams that it takes can bear out a count.
  const { roots } = suppliersOf(level.stream, level.step);
  const beside: Candidates[][] = [];
  for (const other of claims.length > 0 ? roots.filter((each) => each !== root).map(keeperOf) : []) {
    beside.push(
      await candidatesIn(search, { root: other, level }, claims, { ...times, upTo: lastKept(search.hosted, other) })
    );
  }
  const parts: number[][] = [];
  for (const [at, claim] of claims.entries()) {
    const [candidates, waiting] = [found[at] as Candidates, pending[at] as number];
    const others = candidates.numbers.length - claim.count;
    const isOpen = typeof claim.holder === 'number';
    const missing = roots.map((each) => whyNotKept(search.hosted, each, timesOf([claim]))).find(Boolean);
    let numbers: number[] | undefined;
    if (takesInTurn(level) && (isOpen || (claim.period && others === waiting))) {
      numbers = runOf(candidates, isOpen ? others : 0, claim);
    }
    numbers ??= missing
      ? undefined
      : allWithin(
          candidates,
          beside.map((each) => each[at] as Candidates),
          claim
        );
    if (!numbers && !missing && !isOpen && level === subject.level && takesInTurn(level)) {
      numbers = await inItsTurn(search, foundation, waiting, upTo);
    }
    if (!numbers) {
      const causes = 'a session was deleted or pinned, sessions overlap in time, or a window still holds events';
      const counts = `"${level.step.name}" counted ${claim.count} where ${candidates.numbers.length} kept events fit`;
      throw inexact(missing ?? `${counts}, as when ${causes}.`);
    }
    parts.push(numbers);
    await search.read.pacer.pauseIfDue();
  }
  return unionOf([behind(foundation, claims, times, parts), await carriedBehind(search, foundation, upTo)]);
}

/** The retracted events that would count in its groups and periods. */
export async function retractedBehind(search: Search, foundation: Foundation): Promise<Behind> {
  const { subject, root, level, claims } = foundation;
  const { groupBy, group, period } = subject.claim;
  const between = stepsBetween(level.step, subject.level.stream, subject.level.step);
  const makers = [level.step, ...between.filter(({ traits }) => traits.results)];
  // An input whose events have all been retracted is in no later result, and is found only by the later group's own fields.
  const isHandedOn = (field: string): boolean =>
    !changesField(between, field) && makers.every(({ traits }) => traits.keyFields.includes(field));
  // Nor does a sliding period have a step whose events have all been retracted.
  const isLoose =
    (level !== subject.level || subject.claim.everyMs !== undefined) &&
    period !== undefined &&
    groupBy.every(isHandedOn);
  const buckets = isLoose ? [{ groupBy, group, period: undefined, isLoose }] : claims;
  const times = timesOf(isLoose ? [subject.claim] : claims);
  const upTo = lastKept(search.hosted, root);
  const options = { ...times, upTo, isOfRetracted: true, isRetracted: (_: number, isMarked: boolean) => !isMarked };
  const found = await candidatesIn(search, foundation, buckets, options);
  return behind(
    foundation,
    buckets,
    times,
    found.map(({ numbers }) => numbers)
  );
}
