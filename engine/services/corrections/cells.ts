import type { Whole } from '../../operators/aggregate/wholes/whole';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import { nanosToMs } from '../../time/instant';

import type { Bench } from './bench';
import { type Span, holds, reachesInto } from './span';

/** One group and period of an aggregator: what the solution holds of it, and what it is to hold. */
export interface Cell {
  group: string;
  period: Interval | undefined;
  /** Released, or withdrawn since. */
  wholes: Whole[];
  open: Session[];
  /** In a Rebuild. Undefined if no event belongs here. */
  fresh: Session | undefined;
}

/** Those that have an event in the span, or a period with an anchor that reaches into it. In order of id. */
export function* sessionsIn(aggregator: Aggregator, span: Span): Generator<Session> {
  const { table, settings } = aggregator;
  for (const slot of table.allSlots()) {
    const session = table.at(slot);
    const hasEvent = session.firstMs < span.toMs && session.lastMs >= span.fromMs;
    if (hasEvent || (settings.rules.anchors && reachesInto(span, aggregator.boundsOf(session)))) {
      yield session;
    }
  }
}

export function startsIn(span: Span, { period, first }: Pick<Whole, 'period' | 'first'>): boolean {
  return holds(span, nanosToMs(period?.start ?? first));
}

/** A whole of another grouping or period, or one of a session, has a cell to itself. */
export async function cellsOf(
  bench: Bench,
  aggregator: Aggregator,
  held: { wholes: readonly Whole[]; open: Iterable<Session>; fresh: Iterable<Session> }
): Promise<Cell[]> {
  const cells: Cell[] = [];
  const add = (group: string, period: Interval | undefined): Cell =>
    cells[cells.push({ group, period, wholes: [], open: [], fresh: undefined }) - 1] as Cell;
  const byBounds = new Map<string, Cell>();
  const cellAt = (group: string, period: Interval): Cell => {
    const name = `${period.start} ${period.end} ${group}`;
    return byBounds.get(name) ?? (byBounds.set(name, add(group, period)).get(name) as Cell);
  };
  const { rules } = aggregator.settings;
  const ofToday = new Set(aggregator.wholes?.ofTodaysGrouping(held.wholes));
  await inSlices(bench, held.wholes, (whole) => {
    const { group, period } = whole;
    const today = period && rules.periodAt(period.start, period.anchor);
    const fits = today && ofToday.has(whole) && today.start === period.start && today.end === period.end;
    (fits ? cellAt(group, today) : add(group, period)).wholes.push(whole);
  });
  await inSlices(bench, held.open, (each) => cellAt(each.key, aggregator.boundsOf(each)).open.push(each));
  await inSlices(bench, held.fresh, (each) => (cellAt(each.key, aggregator.boundsOf(each)).fresh = each));
  return cells;
}

export async function inSlices<Item>(
  bench: Bench,
  items: Iterable<Item>,
  visit: (item: Item) => unknown
): Promise<void> {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % 64 === 0) {
      await bench.pause();
    }
  }
}

/** Runs work to its end, and calls `between` after each of its steps. */
export async function inSteps(
  steps: Generator<unknown> | AsyncGenerator<unknown>,
  between: () => unknown
): Promise<void> {
  try {
    while (!(await steps.next()).done) {
      await between();
    }
  } finally {
    await steps.return(undefined);
  }
}
