import type { EditPlan } from '../../model/api/edits';
import { durationMs } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { keptLedger, keptMarksLedger, keptPagesLedger, settingOf } from '../../partition/kept/setting';
import { resultsLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { extentAround } from '../../periods/periods';
import { rootsOf, streamsFrom, streamsTo } from '../../plan/ways';
import type { Aggregator } from '../../sessions/aggregator';
import type { Solution } from '../../solution/solution';
import type { Store } from '../../store/store';
import { timingOf } from '../../streams/kept/index-plan';
import type { Gap } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';
import { msToNanos, nanosToMs } from '../../time/instant';

import { noteUnkept } from './corrected';
import { addGap, lastKept } from './coverage';
import { Shelf } from './segments';

interface KeptEdit extends Pick<EditPlan, 'keeps' | 'loses'> {
  /** Follows the installing of the next revision. */
  carryOut(): void;
}

/** A stream, and one whose events it has had, both as they are before the edit. */
interface Newcomer {
  stream: Stream;
  root: Stream;
}

function lastMsOfPeriod({ settings }: Aggregator, ms: number): number | undefined {
  const { periods } = settings.rules;
  return periods && nanosToMs(extentAround(periods, msToNanos(ms)).end) - 1;
}

/** The latest event time behind a stream's open sessions and stored results. `unsureMs` stands in where they cannot tell. */
async function latestShownMs(store: Store, hosted: Hosted, stream: Stream, unsureMs: number): Promise<number> {
  const way = streamsTo(stream).flatMap(({ steps }) => steps);
  const aggregators = way.flatMap(({ aggregator }) => aggregator ?? []);
  const isUnsure = stream.definition.retention !== undefined || way.some(({ traits }) => traits.filters);
  let latestMs = isUnsure ? unsureMs : -Infinity;
  const note = (ms: number, by: Aggregator | undefined): void =>
    void (latestMs = Math.max(latestMs, by ? (lastMsOfPeriod(by, ms) ?? Math.max(ms, unsureMs)) : ms));
  for (const aggregator of stream.steps.flatMap(({ aggregator: own }) => own ?? [])) {
    const { table } = aggregator;
    // The time of a result is its start, so a later aggregator knows its events' times no better than its period.
    table
      .allSlots()
      .forEach((slot) => note(table.at(slot).lastMs, aggregator === aggregators[0] ? undefined : aggregator));
  }
  for await (const { toMs } of store.heads(hosted.ledger(resultsLedger(stream)))) {
    note(toMs, aggregators.at(-1));
  }
  return latestMs;
}

/** The times of the events that a stream has had so far from one above it. */
async function gapIn(store: Store, hosted: Hosted, { stream, root }: Newcomer, nowMs: number): Promise<Gap> {
  const arrivedMs = hosted.elsewhere ? nowMs : (root.record.lastEventAtMs ?? nowMs);
  const { key: timing, reader } = timingOf(root, settingOf(hosted));
  const aheadMs = Math.max(...streamsTo(stream).map(({ definition }) => durationMs(definition.time.maxAhead)));
  const boundMs = arrivedMs + (reader === null ? 0 : aheadMs);
  const shownMs = hosted.elsewhere ? boundMs : await latestShownMs(store, hosted, stream, arrivedMs);
  return { cause: 'earlier', fromMs: null, toMs: Math.min(shownMs, boundMs), timing, arrivedMs };
}

/** The streams below `root` that have had events which it has not kept, and which no other source of theirs answers for. */
function newcomersOf(root: Stream, { solution }: Hosted): Newcomer[] {
  return streamsFrom(root).flatMap((after) => {
    const stream = solution.streamWithId(after.id);
    const isUnkept = ({ id, definition }: Stream): boolean =>
      id === root.id ? definition.keepEvents === undefined : !rootsOf(after).some((other) => other.id === id);
    const roots = stream && stream.record.received > 0 ? rootsOf(stream) : [];
    // A source that has only been taken away leaves the events of the others as they are.
    const isNew = roots.every(({ id }) => id !== root.id);
    return roots.flatMap((each) =>
      isUnkept(each) && (isNew || each.id === root.id) ? { stream: stream as Stream, root: each } : []
    );
  });
}

/** How many events only the shorter time would drop now. */
async function countExpiring(
  { context, steady }: Transaction,
  hosted: Hosted,
  before: Stream,
  after: Stream
): Promise<number> {
  const [oldMs, newMs] = [before, after].map(({ definition }) => durationMs(definition.keepEvents ?? 0)) as [
    number,
    number,
  ];
  let expiring = 0;
  for await (const { count, atMs } of newMs < oldMs ? new Shelf(context.store, hosted, before).heads() : []) {
    if (steady.ageOf(atMs) < newMs) {
      break;
    }
    expiring += steady.ageOf(atMs) < oldMs ? count : 0;
  }
  return expiring;
}

function dropAll(transaction: Transaction, hosted: Hosted, before: Stream, isRemoved: boolean): void {
  const last = lastKept(hosted, before);
  for (const name of [keptLedger(before), keptPagesLedger(before), keptMarksLedger(before)]) {
    // A stream that stays goes on numbering from where it was, since its rejected events name kept ones.
    const upTo = hosted.ledgerEnd(name);
    transaction.write(isRemoved ? hosted.dropLedger(name) : { type: 'trimLedger', ledger: hosted.ledger(name), upTo });
  }
  before.record.kept.change({ goneUpTo: last, sealedUpTo: last, timings: [], recomputations: [] });
}

/** What becomes of kept events if `next` replaces the definition. It changes nothing. */
export async function planKeptEdit(transaction: Transaction, hosted: Hosted, next: Solution): Promise<KeptEdit> {
  const effects: Array<() => void> = [];
  const edit: KeptEdit = { keeps: [], loses: [], carryOut: () => effects.forEach((effect) => effect()) };
  const what = 'keptEvents';
  for (const before of hosted.solution.streams.values()) {
    const after = next.streamWithId(before.id);
    const stays = after?.definition.keepEvents !== undefined;
    const count = lastKept(hosted, before) - before.record.kept.facts.goneUpTo;
    const lost = stays ? await countExpiring(transaction, hosted, before, after) : count;
    const cause = after ? `its keepEvents is ${stays ? 'shortened' : 'removed'}` : 'it is removed';
    edit.keeps.push(...(after && count > lost ? [{ what, of: after.name, count: count - lost } as const] : []));
    edit.loses.push(...(lost > 0 ? [{ what, of: before.name, count: lost, cause } as const] : []));
    if (!stays && lastKept(hosted, before) > 0) {
      effects.push(() => dropAll(transaction, hosted, before, !after));
    }
  }
  for (const root of [...next.streams.values()].filter(({ definition }) => definition.keepEvents !== undefined)) {
    for (const newcomer of newcomersOf(root, hosted)) {
      const gap = await gapIn(transaction.context.store, hosted, newcomer, transaction.nowMs);
      effects.push(() => noteUnkept(hosted, root, newcomer.stream));
      if (gap.toMs > -Infinity) {
        effects.push(() => addGap(hosted.solution.streamWithId(root.id) as Stream, gap));
      }
    }
  }
  return edit;
}
