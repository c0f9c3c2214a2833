import { MINUTE_MS } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import { streamsTo } from '../../plan/ways';
import { unionOf } from '../../operators/aggregate/wholes/whole';
import type { Span } from '../../state/archive';
import type { Sink } from '../../streams/revisions/sinks';
import type { Step } from '../../streams/stream';
import { msToNanos, nanosToMs } from '../../time/instant';
import { activityOf } from '../actions/activity';

import type { Gathering } from './gathering';

/** The ends of a Date's range, since JSON has no infinity. */
const ALL_TIME: Span = { fromMs: -8.64e15, toMs: 8.64e15 };
const NO_TIME: Span = { fromMs: ALL_TIME.toMs, toMs: ALL_TIME.fromMs };

/** What format 1 has not kept of an aggregate's results. A span is that of their periods. */
export interface Gaps {
  /** Parts may be missing here, so a later result is `partial`. */
  lost: Span;
  /**
   * A later aggregate could not find what holds these, and would count a revision on top of it. So they are not
   * revised: a late event gives a `partial` result beside them, as it gave a part before.
   */
  unplaced: Span;
  /** By sink: the last time of which its retention may have dropped something. */
  expiredUpToMs: number[];
}

export const NO_GAPS: Gaps = { lost: NO_TIME, unplaced: NO_TIME, expiredUpToMs: [] };

/** By the aggregates' state ids. */
export type Findings = Record<string, Gaps>;

export function isWithin(timeMs: number, { fromMs, toMs }: Span): boolean {
  return fromMs <= timeMs && timeMs <= toMs;
}

function overlapOf(one: Span, other: Span): Span {
  const [fromMs, toMs] = [Math.max(one.fromMs, other.fromMs), Math.min(one.toMs, other.toMs)];
  return fromMs <= toMs ? { fromMs, toMs } : NO_TIME;
}

/** Works out the gaps of one aggregate from its counters, from what has been found, and from the aggregates after it. */
class Survey {
  private readonly released: number;
  /** When each action that can release a period early was taken on it. */
  private readonly actionsMs: number[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly hosted: Hosted,
    private readonly gathering: Gathering,
    private readonly later: ReadonlyMap<string, { gathering: Gathering; gaps: Gaps }>
  ) {
    this.released = gathering.stage.step.tally.sessionsReleased;
  }

  async gaps(): Promise<Gaps> {
    const { gathering, released } = this;
    const { sinks, found } = gathering;
    await this.readActions();
    const expiredUpToMs: number[] = [];
    for (const sink of sinks) {
      expiredUpToMs.push(await this.expiredUpToMs(sink));
    }
    const bounds = sinks.map((sink, at) => this.boundFrom(sink, expiredUpToMs[at] as number));
    const ever = { ...ALL_TIME, toMs: Math.max(this.releasedUpToMs(Infinity), this.periodsOf(found).toMs) };
    const lost = found.sessions >= released ? NO_TIME : bounds.reduce(overlapOf, ever);
    const unplaced = overlapOf(unionOf(sinks.map((sink) => this.unplacedAt(sink))), this.periodsOf(found));
    return { lost, unplaced, expiredUpToMs };
  }

  private async readActions(): Promise<void> {
    const { stream, step } = this.gathering.stage;
    let isOldest = true;
    for await (const { activity } of activityOf(this.runtime, this.hosted, {})) {
      const isOnIt = activity.aggregators.some((each) => each.stream === stream.name && each.function === step.name);
      // What has dropped out of the activity may have been one.
      if ((isOldest && activity.id > 1) || (isOnIt && ['flush', 'timeout'].includes(activity.action))) {
        this.actionsMs.push(Date.parse(activity.at));
      }
      isOldest = false;
    }
  }

  /** From the start of the first period to the end of the last. */
  private periodsOf({ fromMs, toMs }: Span): Span {
    const { periods } = this.gathering.aggregator.settings.rules;
    if (!periods || fromMs > toMs) {
      return fromMs > toMs ? NO_TIME : { fromMs, toMs };
    }
    return {
      fromMs: fromMs > ALL_TIME.fromMs ? nanosToMs(periods(msToNanos(fromMs)).start) : fromMs,
      toMs: toMs < ALL_TIME.toMs ? nanosToMs(periods(msToNanos(toMs)).end - 1n) : toMs,
    };
  }

  /** The end of the last period that can have been released by this time of the wall clock. */
  private releasedUpToMs(timeMs: number): number {
    const { stage, wholes } = this.gathering;
    const { stream, step, index } = stage;
    // The steady clock goes on from the engine's last sample of its disk.
    const lastReleaseMs = stream.steps[index + 1]?.tally.lastEventAtMs ?? this.runtime.steady.nowMs() + MINUTE_MS;
    const byMs = Math.min(timeMs, lastReleaseMs);
    const around = (atMs: number): Span => this.periodsOf({ fromMs: atMs, toMs: atMs });
    const closesOnTime = wholes.host.takesLateEvents && !step.traits.closesWithBatch;
    const earlyMs = closesOnTime ? this.actionsMs.findLast((atMs) => atMs <= timeMs) : byMs;
    const untilMs = Math.max(around(byMs).fromMs - 1, earlyMs === undefined ? -Infinity : around(earlyMs).toMs);
    return Math.min(untilMs, around(step.tally.lastEventAtMs ?? byMs).toMs);
  }

  private async expiredUpToMs({ stream, index }: Sink): Promise<number> {
    const name = resultsLedger(stream);
    let [kept, oldestMs] = [0, Infinity];
    for await (const { last, count, atMs } of this.runtime.context.store.heads(this.hosted.ledger(name))) {
      [kept, oldestMs] = [this.hosted.ledgerEnd(name) - last + count, atMs];
      break;
    }
    return index === stream.steps.length && kept < stream.record.results ? this.releasedUpToMs(oldestMs) : NO_TIME.toMs;
  }

  /** Where a sink that has had every result shows the missing ones to lie. */
  private boundFrom(sink: Sink, expiredUpToMs: number): Span {
    const step = sink.stream.steps[sink.index];
    if (this.stepsTo(sink).some(({ tally }) => tally.passed < tally.in)) {
      return ALL_TIME;
    }
    if (!step) {
      const isExplained = sink.stream.record.results >= this.released && expiredUpToMs > NO_TIME.toMs;
      return isExplained ? { ...ALL_TIME, toMs: expiredUpToMs } : ALL_TIME;
    }
    const next = this.later.get(step.address as string);
    // In a cluster its open sessions lie elsewhere, and then the count falls short.
    const table = next?.gathering.aggregator.table;
    if (!next || !table || step.upstream.revisable?.isRetimed || step.tally.released + table.events < this.released) {
      return ALL_TIME;
    }
    const open = unionOf(
      Array.from(table.allSlots(), (slot) => table.at(slot)).map(({ firstMs, lastMs }) => ({
        fromMs: firstMs,
        toMs: lastMs,
      }))
    );
    return this.periodsOf(unionOf([next.gathering.found, next.gaps.lost, open]));
  }

  private unplacedAt({ stream, index }: Sink): Span {
    const step = stream.steps[index];
    const gaps = this.later.get(step?.address as string)?.gaps;
    const span = gaps ? unionOf([gaps.lost, gaps.unplaced]) : NO_TIME;
    return span.fromMs <= span.toMs && step?.upstream.revisable?.isRetimed ? ALL_TIME : span;
  }

  private stepsTo({ stream, index }: Sink): Step[] {
    const before = streamsTo(stream).flatMap((each) => each.steps.slice(0, each === stream ? index : undefined));
    return before.slice(before.indexOf(this.gathering.stage.step) + 1);
  }
}

/** `gatherings` are in the order of the stages. */
export async function findGaps(runtime: Runtime, hosted: Hosted, gatherings: readonly Gathering[]): Promise<Findings> {
  const later = new Map<string, { gathering: Gathering; gaps: Gaps }>();
  for (const gathering of gatherings.toReversed()) {
    later.set(gathering.stage.address, { gathering, gaps: await new Survey(runtime, hosted, gathering, later).gaps() });
  }
  return Object.fromEntries(Array.from(later, ([stateId, { gaps }]) => [stateId, gaps]));
}
