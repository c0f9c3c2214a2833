import { Problem } from '../../model/api/problem';
import type { Notice } from '../../model/query/frames';
import { MAX_SERIES } from '../../model/query/limits';
import type { Selection } from '../../model/query/parts';
import { compareValues } from '../../values/numbers';
import { Top } from '../../values/top';
import { counted } from '../refusals';

import type { Series } from './series';

interface Ranked {
  series: Series;
  rank: number;
}

/** Takes series one by one, and keeps those that a query asks for. It fails rather than drop any other. */
export class Selector {
  private readonly all: Series[] = [];
  private readonly bestByName = new Map<string, Top<Ranked>>();

  constructor(private readonly selection: Partial<Selection>) {}

  offer(series: Series): void {
    const { top, order } = this.selection;
    if (!this.passes(series)) {
      return;
    }
    if (top === undefined) {
      checkSeriesCount(this.all.push(series));
      return;
    }
    const best = this.bestByName.get(series.name) ?? new Top(top, compareRanks);
    this.bestByName.set(series.name, best);
    best.offer({ series, rank: rankOf(series, order === 'lowest' ? 1 : -1) });
  }

  finish(): { series: Series[]; notices: Notice[] } {
    const { top, order = 'highest' } = this.selection;
    if (top === undefined) {
      return { series: this.all.sort(compareLabels), notices: [] };
    }
    const series = [...this.bestByName.values()].flatMap((best) => best.items().map((ranked) => ranked.series));
    checkSeriesCount(series.length);
    const notices = [...this.bestByName]
      .filter(([, { total }]) => total > top)
      .map(([name, { total }]): Notice => ({
        severity: 'info',
        text: `Showing the ${order} ${counted(top)} of ${counted(total)} series of ${name}.`,
      }));
    return { series, notices };
  }

  private passes({ values }: Series): boolean {
    const { above, below } = this.selection;
    return (
      (above === undefined && below === undefined) ||
      values.some((value) => value !== null && value > (above ?? -Infinity) && value < (below ?? Infinity))
    );
  }
}

export function checkSeriesCount(count: number): void {
  if (count > MAX_SERIES) {
    const advice = 'Add a filter, or set "top", "above" or "below"';
    throw new Problem(422, `The answer has more than ${counted(MAX_SERIES)} series. ${advice}`);
  }
}

/** A series ranks by its most extreme point, and last if it has none. */
function rankOf({ values }: Series, sign: 1 | -1): number {
  return values.reduce<number>((rank, value) => (value === null ? rank : Math.min(rank, sign * value)), Infinity);
}

function compareRanks(one: Ranked, other: Ranked): number {
  return one.rank === other.rank ? compareLabels(one.series, other.series) : one.rank - other.rank;
}

/** A steady order keeps each series' colour from one refresh to the next. */
function compareLabels(one: Series, other: Series): number {
  for (const name of Object.keys(one.labels)) {
    const order = compareValues(one.labels[name], other.labels[name]);
    if (order !== 0) {
      return order;
    }
  }
  return 0;
}
