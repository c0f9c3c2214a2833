import type { Member } from '../../operators/aggregate/wholes/members';
import type { Input } from '../../operators/aggregate/wholes/totals';
import type { Whole } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Hosted } from '../../partition/hosted';
import { fulfil } from '../../partition/loading';
import { streamsTo } from '../../plan/scope';
import type { Recipe } from '../../results/result';
import { startMsOf } from '../../results/result-key';
import type { Span } from '../../state/archive';
import type { Loading } from '../../state/loading';
import { changesField } from '../../streams/rejected/path';
import { joinTime } from '../../batch/times';
import { unlessRejected } from '../../values/unless-rejected';
import { type ReadContext, StoredResults } from '../results/results';

import { type Claim, type Level, claimOfResult, inexact, stepsBetween } from './claims';

/** What a claim takes in memory, with its share of what is looked up for it. */
const CLAIM_BYTES = 1000;

/** A result that is sought in an archive. Its group is a guess, which spares reading the other groups. */
interface Sought {
  key: string;
  group: string | undefined;
}

function claimOfWhole({ key, recipe, group, period, count, first, last }: Whole): Claim {
  return { holder: key, groupBy: recipe.groupBy, group, period, count, first, last };
}

function* wholesOf({ aggregator }: Level, sought: readonly Sought[]): Loading<Whole[] | undefined> {
  const { files } = aggregator.wholes as Wholes;
  const places = sought.flatMap(({ key, group }) => {
    const period = aggregator.settings.rules.periodAt(joinTime(startMsOf(key) ?? 0, 0));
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

/** An aggregate whose inputs may be revised has filed them. Undefined if some have expired. */
function* filedInputs(level: Level, maker: Level, claims: readonly Claim[]): Loading<Claim[] | undefined> {
  const { wholes, recipe } = level.aggregator;
  const results = claims.flatMap(({ holder, group }) => (typeof holder === 'string' ? { key: holder, group } : []));
  const sessions = claims.flatMap(({ holder, ...claim }) =>
    typeof holder === 'number' ? { ...claim, session: holder, recipe: recipe as Recipe, states: null } : []
  );
  const released = wholes?.members && maker.aggregator.wholes && (yield* wholesOf(level, results));
  if (!released || !wholes.members) {
    return undefined;
  }
  const sought = [...(yield* wholes.members.heldBy([...released, ...sessions])).values()].flatMap(({ inputs }) =>
    (inputs as Array<Member & Input>).map(({ key, data }) => ({
      key,
      group: unlessRejected(() => maker.aggregator.keyOf(data)),
    }))
  );
  const isAll = sought.length === claims.reduce((sum, { count }) => sum + count, 0);
  return isAll ? (yield* wholesOf(maker, sought))?.map(claimOfWhole) : undefined;
}

/** Where the inputs are a stream's stored results: those of each group and time, if there are just as many as it claims. */
async function storedInputs(
  read: ReadContext,
  hosted: Hosted,
  level: Level,
  maker: Level,
  claims: readonly Claim[]
): Promise<Claim[] | undefined> {
  const { aggregator } = level;
  const branches = streamsTo(level.stream).slice(streamsTo(maker.stream).length);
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
  for (const { group, first, last, count } of claims) {
    const before = inputs.length;
    for await (const { block, rows } of stored.scan({ from: first, to: last + 1n })) {
      for (const row of rows.filter((each) => unlessRejected(() => aggregator.keyOf(block.data(each))) === group)) {
        const claim = claimOfResult(maker, maker.stream, block.result(row));
        if (!claim) {
          return undefined;
        }
        inputs.push(claim);
      }
    }
    if (inputs.length - before !== count) {
      return undefined;
    }
  }
  return inputs;
}

/** The results of `maker` that these results or sessions of `level` hold. Throws a Problem if that is not known. */
export async function inputsOf(
  read: ReadContext,
  hosted: Hosted,
  level: Level,
  maker: Level,
  claims: readonly Claim[]
): Promise<Claim[]> {
  const holding = claims.filter(({ count }) => count > 0);
  read.memory.take(CLAIM_BYTES * holding.reduce((sum, { count }) => sum + count, 0));
  const inputs =
    (await fulfil(filedInputs(level, maker, holding), read.store, [], () => read.pacer.pauseIfDue())) ??
    (await storedInputs(read, hosted, level, maker, holding));
  if (!inputs) {
    throw inexact(`It is not on record which results of "${maker.step.name}" went into those of "${level.step.name}".`);
  }
  return inputs;
}
