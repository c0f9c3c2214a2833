import type { StreamContext } from '../../../exchange/context';
import type { Interval } from '../../../periods/periods';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import type { Reach } from '../timeline/reach';
import type { Trail } from '../timeline/track';

import type { Placed, Totals } from './whole';

/** What a group's events before a recomputation's range hand on to it, as of the last `period` that ends before that. */
export interface Prelude {
  readonly group: string;
  readonly period: Interval;
  trail: Trail;
}

export interface Preludes {
  readonly groups: Iterable<Prelude>;
  /** No other group has had an event before the range. */
  readonly areAll: boolean;
}

export type PeriodTotals = Totals & Placed & { period: Interval };

/** What corrections and kept events need of an aggregate whose periods depend on those before them. */
export interface Corrector {
  readonly reach: Reach;
  /** The trail once a period's events have been added to it. The periods may come in any order. */
  trailWith(trail: Trail, totals: PeriodTotals): Trail;
  /** Precedes the restatements of a recomputation, whose `span` has its last millisecond included. */
  beginRecomputation(span: Span, preludes: Preludes, context: StreamContext): Loading;
  /** Follows once all is settled. */
  endRecomputation(): void;
  /** Those of the empty sessions whose results have left before, as in a flush, though their periods are not over. */
  answered<Place extends Placed & { period: Interval }>(sessions: readonly Place[]): Loading<Place[]>;
  /** The milliseconds of the readings from earlier periods that a whole, or an open session, rests on. */
  carriedInto(totals: PeriodTotals, isOpen: boolean): number[];
}
