import { nanosPastMs } from '../../batch/times';
import type { Whole } from '../../operators/aggregate/wholes/whole';
import type { Interval } from '../../periods/periods';
import type { Aggregator } from '../../sessions/aggregator';
import { NO_SLOT } from '../../sessions/table/rows';
import type { Session } from '../../sessions/table/session';
import { nanosToMs } from '../../time/instant';

import type { Bench } from './bench';
import { type Span, holds } from './span';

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

function nameOfCell(group: string, period: Interval | undefined): string {
  return `${period?.start} ${period?.end} ${group}`;
}

/** The open session of a group, in the period of a time. */
export function sessionFor({ table }: Aggregator, group: string, time: bigint): Session | undefined {
  const [ms, nanos] = [nanosToMs(time), nanosPastMs(time)];
  table.keys.set(group);
  table.keys.finish(0, ms, nanos);
  const slot = table.place(0, ms, nanos);
  return slot === NO_SLOT ? undefined : table.at(slot);
}

/** Those that have an event in the span, in order of id. */
export function* sessionsIn({ table }: Aggregator, span: Span): Generator<Session> {
  for (const slot of table.allSlots()) {
    const session = table.at(slot);
    if (session.firstMs < span.toMs && session.lastMs >= span.fromMs) {
      yield session;
    }
  }
}

export function startsIn(span: Span, { period, first }: Pick<Whole, 'period' | 'first'>): boolean {
  return holds(span, nanosToMs(period?.start ?? first));
}

/** A whole of another grouping, or one of a session, has a cell to itself. */
export async function cellsOf(
  bench: Bench,
  aggregator: Aggregator,
  held: { wholes: readonly Whole[]; open: Iterable<Session>; fresh: Iterable<Session> }
): Promise<Cell[]> {
  const cells = new Map<string, Cell>();
  const cellAt = (group: string, period: Interval | undefined, name = nameOfCell(group, period)): Cell => {
    const cell = cells.get(name) ?? { group, period, wholes: [], open: [], fresh: undefined };
    cells.set(name, cell);
    return cell;
  };
  const groupBy = JSON.stringify(aggregator.grouping.fields);
  await inSlices(bench, held.wholes, (whole) => {
    const isOfToday = whole.takesLateEvents && JSON.stringify(whole.recipe.groupBy) === groupBy;
    cellAt(whole.group, whole.period, isOfToday ? undefined : whole.key).wholes.push(whole);
  });
  await inSlices(bench, held.open, (each) => cellAt(each.key, aggregator.boundsOf(each)).open.push(each));
  await inSlices(bench, held.fresh, (each) => (cellAt(each.key, aggregator.boundsOf(each)).fresh = each));
  return [...cells.values()];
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
