import type { StreamResult } from '../../results/result';
import type { Frame } from '../../model/query/frames';
import type { Query } from '../../model/query/query';
import { Filters } from '../filters';
import { Selector } from '../frames/selection';
import { plotted, seriesFrames, type Labels } from '../frames/series';
import { Labelling } from '../labelling';
import type { Link } from '../links';
import type { Pacer } from '../pacer';
import { checkWorkingEntries, counted } from '../refusals';
import { groupFieldsOf, valueFieldsOf, type Shape } from '../shape';
import type { PointOf } from '../steps';

import { foldOf, type Fold } from './folds';
import { leanReader } from './lean';
import { methodOf } from './methods';
import { Wholes } from './wholes';

export type ValuesQuery = Query<'sessionValues' | 'periodSoFar' | 'resultValues'>;

/** For each point's time, the state of each value's fold. */
type Points = Map<number, unknown[]>;

/** Turns results, or open sessions in the form of results, into one series for each group and value. */
export class Reduction {
  /** No two of the aggregator's groups meet in one series. */
  readonly keepsGroupsApart: boolean;
  private readonly selector: Selector;
  private readonly labelling: Labelling;
  private readonly folds: ReadonlyArray<{ field: string; fold: Fold }>;
  private readonly filters: Filters;
  private readonly wholes: Wholes | undefined;
  private readonly lean: (result: StreamResult) => StreamResult;
  private readonly groups = new Map<string, Points>();
  private pointCount = 0;
  private skipped: { count: number; reason: string } | undefined;

  /** Without `pointOf`, each series is one number. */
  constructor(
    private readonly query: ValuesQuery,
    shape: Shape,
    private readonly pointOf?: PointOf
  ) {
    const groupFields = groupFieldsOf(shape, query.groupBy);
    const methods = valueFieldsOf(shape, query.values).map((field) => ({
      field,
      method: methodOf(shape, field, query.reducer),
    }));

    const onSkip = (reason: string): void => void (this.skipped ??= { count: 0, reason }).count++;
    const { isMissing } = shape;
    this.folds = methods.map(({ field, method }) => ({ field, fold: foldOf(method, { field, isMissing, onSkip }) }));
    this.keepsGroupsApart = shape.groupBy.every((field) => groupFields.includes(field));
    this.selector = new Selector(query);
    this.labelling = new Labelling(groupFields);
    this.filters = new Filters(query.filters, shape);

    // An exact method gives the same for parts as for their whole, and then nothing need be held back.
    const takesParts =
      (query.reducer === 'auto' || query.reducer === 'merge') &&
      methods.every(({ method }) => method !== 'single') &&
      groupFields.every((field) => shape.groupBy.includes(field)) &&
      !this.filters.testValues;
    this.wholes = takesParts ? undefined : new Wholes();
    const readValues = methods.filter(({ method }) => method !== 'merge').map(({ field }) => field);
    this.lean = leanReader(shape.groupBy, readValues);
  }

  add(result: StreamResult): void {
    const lean = this.lean(result);
    if (this.filters.passesGroup(lean) && !this.wholes?.gather(result)) {
      this.fold(this.wholes ? result : lean);
    }
  }

  /** Takes a result that is known to have no other parts. */
  addWhole(result: StreamResult): void {
    if (this.filters.passesGroup(result)) {
      this.fold(result);
    }
  }

  /** Takes a result that is known to be all of its series, and so holds nothing for it. A million may come this way. */
  addGroup(result: StreamResult): void {
    if (this.filters.passes(result)) {
      const states = this.folds.map(({ fold }) => fold.add(undefined, result));
      this.offer(this.labelling.keyOf(result.data), [[0, states]]);
    }
  }

  async frames(pacer: Pacer, linkOf: (labels: Labels) => Link): Promise<Frame[]> {
    await pacer.each(this.wholes?.combined() ?? [], (whole) => this.fold(whole));
    await pacer.each(this.groups, ([key, points]) => this.offer(key, [...points]));

    const { series, notices } = this.selector.finish();
    if (this.skipped) {
      const { count, reason } = this.skipped;
      notices.push({ severity: 'warning', text: `Values left out: ${counted(count)}. In the first, ${reason}.` });
    }
    return seriesFrames(series, {
      ...this.query,
      overTime: this.pointOf !== undefined,
      nameLabel: 'value',
      names: this.query.values,
      notices,
      linksOf: ({ labels }) => [linkOf(labels)],
    });
  }

  private fold(result: StreamResult): void {
    if (this.filters.passesValues(result)) {
      const states = this.statesAt(this.labelling.keyOf(result.data), this.pointOf?.(result.time) ?? 0);
      this.folds.forEach(({ fold }, index) => (states[index] = fold.add(states[index], result)));
    }
  }

  private statesAt(key: string, time: number): unknown[] {
    let points = this.groups.get(key);
    if (points === undefined) {
      this.groups.set(key, (points = new Map()));
    }
    let states = points.get(time);
    if (states === undefined) {
      checkWorkingEntries(++this.pointCount, 'points at once');
      points.set(time, (states = []));
    }
    return states;
  }

  private offer(key: string, points: Array<[time: number, states: unknown[]]>): void {
    const labels = this.labelling.labelsOf(key);
    points.sort(([one], [other]) => one - other);
    const times = this.pointOf && points.map(([time]) => time);
    this.folds.forEach(({ field, fold }, index) => {
      const values = points.map(([, states]) => plotted(fold.value(states[index])));
      this.selector.offer({ name: field, labels, times, values });
    });
  }
}
