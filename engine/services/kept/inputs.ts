import { describeStreams } from '../../model/definition/stream';
import type { Held } from '../../operators/aggregate/wholes/members';
import type { Input } from '../../operators/aggregate/wholes/totals';
import type { Whole } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Hosted } from '../../partition/hosted';
import { fulfil } from '../../partition/loading';
import { streamsFrom, streamsTo } from '../../plan/ways';
import type { Recipe } from '../../results/result';
import { keyAlong, startMsOf } from '../../results/result-key';
import type { Span } from '../../state/archive';
import type { Loading } from '../../state/loading';
import { changesField } from '../../streams/rejected/path';
import { joinTime } from '../../batch/times';
import { unlessRejected } from '../../values/unless-rejected';
import { type ReadContext, StoredResults } from '../results/results';

import { type Claim, type Level, claimOfResult, inexact, makerOf, stepsBetween, suppliersOf } from './claims';

/** What a claim takes in memory, with its share of what is looked up for it. */
const CLAIM_BYTES = 1000;

/** A result that is sought in an archive. Its group is a guess, which spares reading the other groups. */
interface Sought {
  key: string;
  group: string | undefined;
}

function claimOfWhole({ key, recipe, group, period, count, first, last }: Whole): Claim {
  return { holder: key, everyMs: recipe.everyMs, groupBy: recipe.groupBy, group, period, count, first, last };
}

function* wholesOf({ aggregator }: Level, sought: readonly Sought[]): Loading<Whole[] | undefined> {
  const { files } = aggregator.results as Wholes;
  const places = sought.flatMap(({ key, group }) => {
    const period = aggregator.settings.rules.periodAt(joinTime(startMsOf(key) ?? 0, 0), undefined);
    return group !== undefined && period ? { group, period } : [];
  });
  const found = new Map((yield* files.find(places)).flat().map((whole) => [whole.key, whole]));
  const starts = sought
    .flatMap(({ key }) => (found.has(key) ? [] : (startMsOf(key) ?? [])))
    .sort((one, other) => one - other);
  if (starts.length > 0) {
    const span: Span = { fromMs: starts[0] as number, toMs: starts.at(-1) as number };
    (yield* files.within(span)).forEach((whole) => found.set(whole.key, whole));
  }
  const wholes = sought.flatMap(({ key }) => found.get(key) ?? []);
  return wholes.length === sought.length ? wholes : undefined;
}

/** Some inputs of a level: results of a `maker`, or with none, events. Claims of those are the level's own, with only their count and times. */
export interface LevelInputs {
  maker: Level | undefined;
  claims: Claim[];
}

function claimOfEvents(claim: Claim, events: readonly Input[]): Claim {
  const times = events.map(({ time }) => time).sort((one, other) => Number(one - other));
  return { ...claim, count: times.length, first: times[0] ?? claim.first, last: times.at(-1) ?? claim.last };
}

/** An aggregate whose inputs may be revised has filed them. Undefined if some have expired. */
function* filedInputs(level: Level, claims: readonly Claim[]): Loading<LevelInputs[] | undefined> {
  const { wholes, recipe } = level.aggregator;
  const { makers, roots } = suppliersOf(level.stream, level.step);
  const sessionOf = ({ holder, session }: Claim): number | undefined => (typeof holder === 'number' ? holder : session);
  const results = claims.flatMap((claim) =>
    sessionOf(claim) === undefined ? { key: String(claim.holder), group: claim.group } : []
  );
  const sessions = claims.flatMap((claim) => {
    const session = sessionOf(claim);
    return session === undefined ? [] : { ...claim, session, recipe: recipe as Recipe, states: null };
  });
  const released = wholes?.members && (yield* wholesOf(level, results));
  if (!released || !wholes.members) {
    return undefined;
  }
  const held = yield* wholes.members.heldBy([...released, ...sessions]);
  const sessionsByKey = new Map<Claim['holder'], number>(released.map(({ key, session }) => [key, session]));
  const heldBy = (claim: Claim): Held['inputs'] =>
    held.get(sessionOf(claim) ?? (sessionsByKey.get(claim.holder) as number))?.inputs ?? [];
  const eventsIn = (claim: Claim): Input[] => heldBy(claim).filter(({ key }) => !makerOf(key, makers));
  if (
    claims.some((claim) => heldBy(claim).length !== claim.count || (roots.length === 0 && eventsIn(claim).length > 0))
  ) {
    return undefined;
  }
  const inputs: LevelInputs[] = [
    { maker: undefined, claims: claims.map((claim) => claimOfEvents(claim, eventsIn(claim))) },
  ];
  for (const maker of makers) {
    const own = claims.flatMap(heldBy).filter(({ key }) => makerOf(key, makers) === maker);
    const groups = new Map(
      own.map(({ key, data }) => [keyAlong(key, ''), unlessRejected(() => maker.aggregator.keyOf(data))])
    );
    const sought = Array.from(groups, ([key, group]) => ({ key, group }));
    const found = sought.length === 0 ? [] : maker.aggregator.wholes && (yield* wholesOf(maker, sought));
    if (!found) {
      return undefined;
    }
    inputs.push({ maker, claims: found.map(claimOfWhole) });
  }
  return inputs;
}

/** The stored results of `maker` that have a claim's group and times. Undefined if its inputs are not those as they are stored. */
async function storedWithin(
  read: ReadContext,
  hosted: Hosted,
  level: Level,
  maker: Level,
  { group, first, last }: Claim
): Promise<Claim[] | undefined> {
  const { aggregator } = level;
  const below = streamsFrom(maker.stream).slice(1);
  const branches = streamsTo(level.stream).filter((stream) => below.includes(stream));
  const between = stepsBetween(maker.stream.steps.at(-1) as Level['step'], level.stream, level.step);
  const isPlain =
    branches.length > 0 &&
    maker.stream.definition.retention === undefined &&
    branches.every(({ readTime }) => !readTime) &&
    !aggregator.grouping.fields.some((field) => changesField(between, field));
  if (!isPlain) {
    return undefined;
  }
  const stored = await StoredResults.open(read, hosted, maker.stream.name);
  const inputs: Claim[] = [];
  for await (const { block, rows } of stored.scan({ from: first, to: last + 1n })) {
    for (const row of rows.filter((each) => unlessRejected(() => aggregator.keyOf(block.data(each))) === group)) {
      const claim = claimOfResult(maker, maker.stream, block.result(row));
      if (!claim) {
        return undefined;
      }
      inputs.push(claim);
    }
  }
  return inputs;
}

/** Where the inputs are stored results: those of each group and time, if there are just as many as it claims. */
async function storedInputs(
  read: ReadContext,
  hosted: Hosted,
  level: Level,
  claims: readonly Claim[]
): Promise<LevelInputs[] | undefined> {
  const inputs = suppliersOf(level.stream, level.step).makers.map((maker) => ({ maker, claims: [] as Claim[] }));
  for (const claim of claims) {
    let count = 0;
    for (const own of inputs) {
      const found = await storedWithin(read, hosted, level, own.maker, claim);
      found?.forEach((each) => own.claims.push(each));
      count += found?.length ?? NaN;
    }
    if (count !== claim.count) {
      return undefined;
    }
  }
  return inputs;
}

/** What these results or sessions of `level` hold. Throws a Problem if that is not known. */
export async function inputsOf(
  read: ReadContext,
  hosted: Hosted,
  level: Level,
  claims: Claim[]
): Promise<LevelInputs[]> {
  const { makers } = suppliersOf(level.stream, level.step);
  if (makers.length === 0) {
    return [{ maker: undefined, claims }];
  }
  const holding = claims.filter(({ count }) => count > 0);
  read.memory.take(CLAIM_BYTES * holding.reduce((sum, { count }) => sum + count, 0));
  const inputs =
    (await fulfil(filedInputs(level, holding), read.store, [], () => read.pacer.pauseIfDue())) ??
    (await storedInputs(read, hosted, level, holding));
  if (!inputs) {
    const names = describeStreams(makers.map(({ step }) => step.name));
    throw inexact(`It is not on record which results of ${names} went into those of "${level.step.name}".`);
  }
  return inputs;
}
