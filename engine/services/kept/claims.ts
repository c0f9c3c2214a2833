import { Problem } from '../../model/api/problem';
import type { Hosted } from '../../partition/hosted';
import type { Interval } from '../../periods/periods';
import { streamsTo } from '../../plan/scope';
import type { StreamResult } from '../../results/result';
import { startMsOf } from '../../results/result-key';
import type { Aggregator } from '../../sessions/aggregator';
import { localNumberOf } from '../../sessions/selection';
import { changesField } from '../../streams/rejected/path';
import type { Step, Stream } from '../../streams/stream';
import { parseInstant } from '../../time/instant';
import { quote } from '../../values/expect';
import { Grouping } from '../../values/grouping';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';
import { type ReadContext, StoredResults } from '../results/results';
import { type StoredRevision, revisionsOf } from '../results/revisions';

/** An aggregator, and where it lies. */
export interface Level {
  stream: Stream;
  step: Step;
  aggregator: Aggregator;
}

/** What a result or an open session says of its inputs. Whatever is found for it has to bear that out. */
export interface Claim {
  /** A result's key, or an open session's number. */
  holder: string | number;
  groupBy: readonly string[];
  /** As `Grouping.keyOf` gives it. */
  group: string;
  period: Interval | undefined;
  count: number;
  first: bigint;
  last: bigint;
}

export interface Subject {
  level: Level;
  claim: Claim;
  /** Where the result is stored. */
  stream: Stream;
}

export function inexact(cause: string): Problem {
  return new Problem(
    409,
    `The events behind it cannot be told exactly. ${cause} List events with where, from and to instead.`
  );
}

/** Every function from the top to the end of this stream. */
export function wayTo(last: Stream): Array<Omit<Level, 'aggregator'>> {
  return streamsTo(last).flatMap((stream) => stream.steps.map((step) => ({ stream, step })));
}

/** The aggregator that made what reaches this step, or with none the stream's end. A window makes nothing of its own. */
export function makerBefore(stream: Stream, step?: Step): Level | undefined {
  const way = wayTo(stream);
  const before = step
    ? way.slice(
        0,
        way.findIndex((each) => each.step === step)
      )
    : way;
  const maker = before.findLast((each) => each.step.traits.results);
  return maker && { ...maker, aggregator: maker.step.aggregator as Aggregator };
}

/** The functions after one step, up to another or to the stream's end. */
export function stepsBetween(from: Step, stream: Stream, to?: Step): Step[] {
  const steps = wayTo(stream).map(({ step }) => step);
  return steps.slice(steps.indexOf(from) + 1, to && steps.indexOf(to));
}

/** How many inputs wait in the open session that the next of this group and period would join. */
export function pendingIn({ table, grouping }: Aggregator, { group, groupBy, last }: Claim): number {
  if (groupBy.join('\n') !== grouping.fields.join('\n')) {
    return 0;
  }
  return table.sessionAt(group, last)?.count ?? 0;
}

/** Of a result that `level` made, and that is stored in `stream`. Undefined if it no longer shows its group. */
export function claimOfResult(
  { step, aggregator }: Level,
  stream: Stream,
  { data, part }: StreamResult
): Claim | undefined {
  const meta = data.meta as Fields;
  const groupBy = part?.recipe.groupBy ?? aggregator.grouping.fields;
  const isChanged = groupBy.some((field) => changesField(stepsBetween(step, stream), field));
  const group = part?.key ?? (isChanged ? undefined : unlessRejected(() => new Grouping(groupBy).keyOf(data)));
  const [start, end] = [parseInstant(meta.start as string) as bigint, parseInstant(meta.end as string) as bigint];
  const timeOf = (name: string): bigint => parseInstant(String(meta[name] ?? meta.start)) as bigint;
  const period = part || aggregator.settings.rules.periods ? { start, end } : undefined;
  const count = meta.withdrawn ? 0 : Number(meta.count);
  return group === undefined
    ? undefined
    : {
        holder: String(meta.key),
        groupBy,
        group,
        period,
        count,
        first: timeOf('firstEventAt'),
        last: timeOf('lastEventAt'),
      };
}

function openSession({ solution }: Hosted, id: string): Subject | undefined {
  for (const { stream, step } of solution.stages.values()) {
    const { aggregator } = step;
    const session = aggregator?.table.find(localNumberOf(aggregator, id) ?? 0);
    if (aggregator && session) {
      const { id: holder, key: group, count, first, last } = session;
      const claim = {
        holder,
        groupBy: aggregator.grouping.fields,
        group,
        period: aggregator.settings.rules.periodAt(first),
        count,
        first,
        last,
      };
      return { level: { stream, step, aggregator }, claim, stream };
    }
  }
  return undefined;
}

async function storedResult(
  read: ReadContext,
  hosted: Hosted,
  key: string,
  streams: Stream[]
): Promise<Subject | undefined> {
  const isMaker = (stream: Stream): boolean => key.startsWith(makerBefore(stream)?.aggregator.stateId ?? '-');
  for (const stream of streams.some(isMaker) ? streams.filter(isMaker) : streams) {
    let latest: StoredRevision | undefined;
    for await (const revision of revisionsOf(await StoredResults.open(read, hosted, stream.name), key)) {
      latest = revision;
    }
    if (!latest) {
      continue;
    }
    const level = makerBefore(stream);
    if (!level || !isMaker(stream)) {
      throw inexact("The function that made it is no longer the stream's last aggregator.");
    }
    const claim = claimOfResult(level, stream, latest.block.result(latest.row));
    if (!claim) {
      throw inexact('A later function has changed the fields of its group.');
    }
    return { level, claim, stream };
  }
  return undefined;
}

/** The result with this key, or the open session with this id. Throws a Problem. */
export async function subjectOf(read: ReadContext, hosted: Hosted, name: string, stream?: string): Promise<Subject> {
  const { solution } = hosted;
  const streams = stream === undefined ? [...solution.streams.values()] : [solution.stream(stream)];
  const found =
    startMsOf(name) === undefined ? openSession(hosted, name) : await storedResult(read, hosted, name, streams);
  if (!found) {
    const hint = 'Give the meta.key of a result, not its meta.id. A session that has been released has no id any more';
    throw new Problem(404, `"${stream ?? hosted.record.name}" has no result or open session ${quote(name)}. ${hint}.`);
  }
  return found;
}
