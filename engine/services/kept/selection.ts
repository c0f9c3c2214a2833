import { createHash } from 'node:crypto';

import { LRUCache } from 'lru-cache';

import { type Condition, compileCondition } from '../../expressions/compile';
import type { KeptSelection } from '../../model/api/kept-events';
import { Problem } from '../../model/api/problem';
import { describeStreams } from '../../model/definition/stream';
import { MINUTE_MS } from '../../model/duration';
import { didYouMean } from '../../model/suggest';
import type { Hosted } from '../../partition/hosted';
import { keptMarksLedger } from '../../partition/kept/setting';
import { rootsOf } from '../../plan/ways';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { parseInstantIn } from '../../time/zoned';
import { DefinitionFault } from '../../values/errors';
import { missingTest } from '../../values/missing';
import { firstAbove } from '../../values/search';

import { type Behind, type Foundation, countedBehind, foundationsOf, retractedBehind, unionOf } from './behind';
import type { Search } from './candidates';
import { subjectOf } from './claims';
import { keeperOf, lastKept, refuseWithoutFates } from './coverage';
import { type Criteria, type Listed, listKept } from './listing';
import type { ScanOptions } from './scan';

/** A release can come between the reads of a result and of the open sessions. */
const ATTEMPTS = 3;

const GROUP_BYTES = 300;

/** What one page leaves for the next. Small enough to go uncounted. */
const known = new LRUCache<string, Behind>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: ({ numbers, groups }) => numbers.byteLength + GROUP_BYTES * (1 + groups.length),
  ttl: MINUTE_MS,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

export interface Selected {
  /** The stream that keeps them. */
  root: Stream;
  /** How many there are, if that is known without reading them. */
  total: number | undefined;
  /** Those above a number, in order. Each call gives the same, but for marks that have been set in between. */
  events(after?: number): AsyncGenerator<Listed[]>;
}

export type Asking = Omit<Search, 'hosted'> & {
  /** Resolves once all that the solution holds is durable. Without it, no request may be under way. */
  settled?(): Promise<unknown>;
};

function soleKeeper({ solution, record }: Hosted): Stream {
  const roots = [...solution.streams.values()].filter(({ sources }) => sources.length === 0);
  const keepers = roots.filter(({ definition }) => definition.keepEvents !== undefined);
  if (keepers.length > 1 || roots.length === 0) {
    const names = keepers.map(({ name }) => `"${name}"`).join(', ');
    throw new Problem(
      400,
      `Name the stream: in "${record.name}", ${keepers.length} keep events${names && ` (${names})`}`
    );
  }
  return (keepers[0] ?? roots[0]) as Stream;
}

function conditionOf({ definition }: Stream, where: string): Condition {
  try {
    return compileCondition(where, { isMissing: missingTest(definition.missing), time: definition.time });
  } catch (error) {
    throw error instanceof DefinitionFault ? new Problem(400, `where: ${error.message}`) : error;
  }
}

/** Why an expression may have chosen nothing. */
export function unseenFieldsIn(root: Stream, where: string | undefined): string[] {
  const seen = root.record.fields;
  return (where === undefined ? [] : conditionOf(root, where).fields)
    .filter((field) => !seen.has(field))
    .map((field) => `The stream has not lately seen the field "${field}"${didYouMean(field, seen) || '.'}`);
}

/** Those of one stream that keeps them. */
interface Found {
  root: Stream;
  /** Fates are those on the way to it. */
  stream: Stream;
  behind: Behind | undefined;
}

async function behindOf(search: Search, foundation: Foundation, result: string, fate: string): Promise<Behind> {
  const { hosted } = search;
  const { root, level, claims } = foundation;
  const marks = hosted.ledgerEnd(keptMarksLedger(root));
  const causes = [hosted.record.uid, result, fate, root.id, level.step.address, marks, root.record.kept.facts, claims];
  // A late reading can change what a period goes on from, and none of its own events.
  causes.push(level.aggregator.wholes?.corrector ? level.step.tally.in : 0);
  const text = JSON.stringify(causes, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
  const name = createHash('sha256').update(text).digest('base64');
  const behind = known.get(name) ?? (await (fate === 'counted' ? countedBehind : retractedBehind)(search, foundation));
  known.set(name, behind);
  return behind;
}

/** For each of the streams whose events the result rests on, as far as they feed the stream that is named. */
async function findBehind(
  search: Search & Asking,
  { result = '', stream, fate = 'counted' }: KeptSelection
): Promise<Found[]> {
  const { hosted, read } = search;
  const releases = (): number =>
    hosted.solution.aggregators.reduce((sum, { setup }) => sum + setup.tally.sessionsReleased, 0);
  if (fate !== 'counted' && fate !== 'retracted') {
    throw new Problem(
      400,
      `An event that is ${fate} is behind no result. With a result, fate is "counted" or "retracted".`
    );
  }
  refuseWithoutFates(!hosted.elsewhere);
  for (let attempt = 1; ; attempt++) {
    await search.settled?.();
    const released = releases();
    const subject = await subjectOf(read, hosted, result, stream);
    const named = stream === undefined ? subject.stream : hosted.solution.stream(stream);
    const roots = rootsOf(subject.stream).filter((root) => rootsOf(named).includes(root));
    if (roots.length === 0) {
      const names = describeStreams(rootsOf(subject.stream).map(({ name }) => name));
      throw new Problem(404, `That result rests on the events of ${names}, and not on those of "${named.name}"`);
    }
    roots.forEach(keeperOf);
    try {
      const foundations = await foundationsOf(search, subject);
      await (typeof subject.claim.holder === 'string' || foundations.some(({ level }) => level !== subject.level)
        ? search.settled?.()
        : undefined);
      const found: Found[] = [];
      for (const root of roots) {
        const all: Behind[] = [];
        for (const foundation of foundations.filter((each) => each.root === root)) {
          all.push(await behindOf(search, foundation, result, fate));
        }
        found.push({ root, stream: subject.stream, behind: unionOf(all) });
      }
      return found;
    } catch (error) {
      if (!(error instanceof Problem && error.status === 409) || released === releases() || attempt === ATTEMPTS) {
        throw error;
      }
    }
  }
}

type Selection = KeptSelection & { numbers?: readonly number[] | undefined };

/** The kept events that pass all that is given: of one stream, or of each that a result rests on. Throws a Problem if they cannot be told. */
export async function selectKept(asking: Asking, hosted: Hosted, selection: Selection): Promise<Selected[]> {
  const search = { ...asking, hosted };
  if (selection.result !== undefined) {
    return (await findBehind(search, selection)).map((found) => selectAmong(search, found, selection));
  }
  const stream = selection.stream === undefined ? soleKeeper(hosted) : hosted.solution.stream(selection.stream);
  return [selectAmong(search, { root: keeperOf(stream), stream, behind: undefined }, selection)];
}

function selectAmong(search: Search, { root, stream, behind }: Found, selection: Selection): Selected {
  const { hosted } = search;
  const { where, from, to, fate } = selection;
  const [fromMs = -Infinity, toMs = Infinity] = [from, to].map((text) =>
    text === undefined ? text : nanosToMs(parseInstantIn(stream.definition.time.zone, text))
  );
  if (fromMs >= toMs) {
    throw new Problem(400, '"from" must be earlier than "to", which is not included');
  }
  refuseWithoutFates(!hosted.elsewhere || (fate ?? 'unknown') === 'unknown');

  const given = selection.numbers && Float64Array.from(selection.numbers).sort();
  const numbers =
    given && behind
      ? given.filter((number) => behind.numbers[firstAbove(behind.numbers, number) - 1] === number)
      : (given ?? behind?.numbers);
  const scan: ScanOptions = behind
    ? { as: 'met', fromMs: behind.fromMs, toMs: behind.toMs, groups: behind.groups }
    : { as: 'today', fromMs, toMs, wantsAll: true, isOfRetracted: fate === 'retracted' };
  const criteria: Criteria = {
    root,
    stream,
    scan: { ...scan, only: numbers },
    condition: where === undefined ? undefined : conditionOf(root, where),
    fate: behind ? undefined : fate,
    carried: new Set(behind?.carried),
    hasTime: (from ?? to) === undefined ? undefined : (ms) => ms >= fromMs && ms < toMs,
    upTo: lastKept(hosted, root),
  };
  const total = behind && !criteria.condition && !criteria.hasTime ? numbers?.length : undefined;
  return { root, total, events: (after = 0) => listKept(search, criteria, after) };
}
