import { Problem } from '../../model/api/problem';
import type { Hosted } from '../../partition/hosted';
import { type Interval, periodBounded } from '../../periods/periods';
import { comparerTo, streamsFrom, streamsTo, suppliesOf } from '../../plan/ways';
import type { StreamResult } from '../../results/result';
import { keyAlong, startMsOf } from '../../results/result-key';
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
  /** Set for a result of a sliding period. */
  everyMs?: number | undefined;
  /** Set for one of its steps: the session that began that. */
  session?: number;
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

/** What reaches a step, or with none the stream's end, comes from these. A window makes nothing of its own. */
export function suppliersOf(stream: Stream, step?: Step): { makers: Level[]; roots: Stream[] } {
  const supplies = suppliesOf(stream, step && stream.steps.indexOf(step));
  const makers = new Map(
    supplies.flatMap((supply) => (supply.maker?.aggregator ? [[supply.maker, supply.stream] as const] : []))
  );
  return {
    makers: Array.from(makers, ([maker, own]) => ({
      stream: own,
      step: maker,
      aggregator: maker.aggregator as Aggregator,
    })),
    roots: [...new Set(supplies.flatMap((supply) => (supply.maker ? [] : supply.stream)))],
  };
}

export function makerOf(key: string, makers: readonly Level[]): Level | undefined {
  return makers.find(({ aggregator }) => key.startsWith(aggregator.stateId));
}

/** The functions on any way from after one step, up to another or to the stream's end. */
export function stepsBetween(from: Step, stream: Stream, to?: Step): Step[] {
  const above = streamsTo(stream);
  const below = above.filter(({ steps }) => steps.includes(from)).flatMap((each) => streamsFrom(each));
  const steps = above.flatMap((each) => (below.includes(each) ? each.steps : []));
  return steps.slice(steps.indexOf(from) + 1, to && steps.indexOf(to));
}

/** How many inputs wait in the open session that the next of this group and period would join. */
export function pendingIn({ table, grouping }: Aggregator, { group, groupBy, period, last }: Claim): number {
  if (groupBy.join('\n') !== grouping.fields.join('\n')) {
    return 0;
  }
  return table.sessionAt(group, last, period?.anchor)?.count ?? 0;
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
  const { marksEnd } = aggregator.setup.upstream;
  const timeOf = (name: string): bigint => parseInstant(String(meta[name] ?? meta.start));
  const { periods } = aggregator.settings.rules;
  const period = part || periods ? ((periods && periodBounded(periods, { start, end })) ?? { start, end }) : undefined;
  const count = meta.withdrawn ? 0 : Number(meta.count);
  return group === undefined
    ? undefined
    : {
        holder: keyAlong(String(meta.key), ''),
        everyMs: (part ?? aggregator).recipe?.everyMs,
        groupBy,
        group,
        period,
        count,
        first: timeOf('firstEventAt') - (marksEnd ? 1n : 0n),
        last: timeOf('lastEventAt') - (marksEnd === true ? 1n : 0n),
      };
}

function refusePastComparer(stream: Stream): void {
  const comparer = comparerTo(stream);
  if (comparer) {
    throw inexact(`It is not on record which of the kept events have passed "${comparer.name}".`);
  }
}

function openSession({ solution }: Hosted, id: string): Subject | undefined {
  for (const { stream, step } of solution.stages.values()) {
    const { aggregator } = step;
    const session = aggregator?.table.find(localNumberOf(aggregator, id) ?? 0);
    if (aggregator && session) {
      refusePastComparer(stream);
      const { id: holder, key: group, count, first, last } = session;
      const claim = {
        holder,
        groupBy: aggregator.grouping.fields,
        group,
        period: aggregator.settings.rules.periodOf(session)?.interval,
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
  const isMaker = (stream: Stream): boolean => makerOf(key, suppliersOf(stream).makers) !== undefined;
  for (const stream of streams.some(isMaker) ? streams.filter(isMaker) : streams) {
    let latest: StoredRevision | undefined;
    for await (const revision of revisionsOf(await StoredResults.open(read, hosted, stream.name), key)) {
      latest = revision;
    }
    if (!latest) {
      continue;
    }
    refusePastComparer(stream);
    const level = makerOf(key, suppliersOf(stream).makers);
    if (!level) {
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

/** The result with this key, or the open session with this id, in any stream, but first in this one. Throws a Problem. */
export async function subjectOf(read: ReadContext, hosted: Hosted, name: string, stream?: string): Promise<Subject> {
  const { solution } = hosted;
  const streams = [
    ...new Set([...(stream === undefined ? [] : streamsFrom(solution.stream(stream))), ...solution.streams.values()]),
  ];
  const found =
    startMsOf(name) === undefined ? openSession(hosted, name) : await storedResult(read, hosted, name, streams);
  if (!found) {
    const hint = 'Give the meta.key of a result, not its meta.id. A session that has been released has no id any more';
    throw new Problem(404, `"${stream ?? hosted.record.name}" has no result or open session ${quote(name)}. ${hint}.`);
  }
  return found;
}
