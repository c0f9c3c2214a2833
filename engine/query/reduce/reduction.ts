import type { Frame, Notice } from '../../model/query/frames';
import type { Reducer } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import { type Allowance, briefly, checkRoom } from '../../results/allowance';
import type { ResultRows } from '../../results/block/block';
import type { TimeRange } from '../../results/filter';
import type { StreamResult } from '../../results/result';
import { ResultSearch } from '../../results/search';
import type { Value } from '../../values/value';
import { Doubts, type Source } from '../doubts/doubts';
import { ADDED_LATE, noticeOf } from '../doubts/verdicts';
import { Filters } from '../filters';
import { Selector } from '../frames/selection';
import { plotted, seriesFrames, type Labels } from '../frames/series';
import { Labelling } from '../labelling';
import type { Link } from '../links';
import { counted } from '../refusals';
import { groupFieldsOf, valueFieldsOf, type Shape } from '../shape';
import { LatestPeriods, timedByEnd } from '../sliding';
import type { PointOf } from '../steps';
import type { NeedsStates, QueryContext, ResultsView } from '../view';

import { Batcher } from './batcher';
import type { Fold, Results } from './fold';
import { foldOf } from './folds';
import { type Method, hasLargeStates, mayRestOn, methodOf } from './methods';
import { Points } from './points';
import { asOne, Wholes } from './wholes';

export type ValuesQuery = Query<'sessionValues' | 'periodSoFar' | 'resultValues'>;

const ADDING_REDUCERS: readonly Reducer[] = ['auto', 'merge', 'sum'];

const OVERLAPPING = 'Sliding periods overlap and cannot be added up, so this is the latest in the range.';

/** Turns results, or open sessions in the form of results, into one series for each group and value. */
export class Reduction {
  /** No two of the aggregator's groups meet in one series. */
  readonly keepsGroupsApart: boolean;
  readonly mergesStates: boolean;
  /** If not, a part may come as if it were a whole, and without its states. */
  readonly needsParts: boolean;
  /** Undefined if it takes only open sessions, which are all alike. */
  readonly doubts: Doubts | undefined;
  private readonly selector: Selector;
  private readonly labelling: Labelling;
  private readonly methods: ReadonlyArray<{ field: string; method: Method }>;
  private readonly folds: readonly Fold[];
  private readonly filters: Filters;
  private readonly points: Points;
  /** Undefined if parts need not be joined first. */
  private readonly wholes: Wholes | undefined;
  /** Even so, an open session must be joined to its results for ties to follow arrival, since it is added before them. */
  private readonly tied: Wholes | undefined;
  private readonly latest: LatestPeriods | undefined;
  private readonly waiting = new Batcher((results) => this.fold(results));
  private readonly waitingGroups = new Batcher((results) => this.offerGroups(results));
  private readonly gaps = new Set<string>();
  private skipped: { count: number; reason: string } | undefined;

  /** Without `pointOf`, each series is one number. */
  constructor(
    private readonly query: ValuesQuery,
    private readonly shape: Shape,
    private readonly context: Pick<QueryContext, 'pacer' | 'memory'>,
    source?: Source,
    private readonly pointOf?: PointOf
  ) {
    const { memory } = context;
    const groupFields = groupFieldsOf(shape, query.groupBy);
    this.methods = valueFieldsOf(shape, query.values).map((field) => ({
      field,
      method: methodOf(shape, field, query.reducer),
    }));
    this.keepsGroupsApart = shape.groupBy.every((field) => groupFields.includes(field));
    this.folds = this.newFolds(memory);
    this.selector = new Selector(query);
    this.labelling = new Labelling(groupFields);
    const search = 'search' in query ? ResultSearch.of(query.search, shape.groupBy) : undefined;
    this.filters = new Filters(query.filters, shape, search);
    this.points = new Points(this.labelling, pointOf, this.folds.length, memory);
    const asked = { shape, methods: this.methods, labels: groupFields, filters: this.filters, pointOf };
    this.doubts = source && new Doubts(asked, source, context);
    const addsUpPeriods = source && !source.present && ADDING_REDUCERS.includes(query.reducer);
    this.latest = addsUpPeriods ? LatestPeriods.of(source.solution, source.stream) : undefined;

    // An exact method gives the same for parts as for their whole, and then nothing need be held back.
    const takesParts =
      (query.reducer === 'auto' || query.reducer === 'merge') &&
      this.methods.every(({ method }) => method !== 'single') &&
      groupFields.every((field) => shape.groupBy.includes(field)) &&
      !this.filters.testValues;
    this.wholes = takesParts ? undefined : new Wholes(memory);
    const hasTies = source?.present && this.methods.some(({ field }) => mayRestOn(shape, field, 'followsTime'));
    this.tied = takesParts && hasTies ? new Wholes(memory) : undefined;
    this.mergesStates = this.folds.some(({ readsField }) => !readsField);
    this.needsParts = this.mergesStates || !takesParts;
  }

  /** Takes the stored results of a range, which are all that it gets. */
  async addStored(stored: ResultsView, range: TimeRange): Promise<void> {
    const { filters, folds, wholes, latest } = this;
    const grouping = [...this.labelling.fields, ...filters.fields];
    const fields = [...grouping, ...this.methods.flatMap(({ field }, at) => (folds[at]?.readsField ? field : []))];

    for await (const found of latest ? stored.scan(range) : []) {
      const results = this.chosenIn(found, grouping);
      if (results) {
        latest?.see(...this.place(results), this.points.count);
      }
    }
    if (!wholes && folds.some(({ expect }) => expect)) {
      for await (const found of stored.scan(range)) {
        const results = this.chosenIn(found, grouping);
        const [taken, points] = results ? this.take(results) : [];
        folds.forEach(({ expect }) => taken && points && expect?.(taken.rows, points, this.points.count));
      }
    }
    let hasLeftParts = false;
    for await (const { block, rows } of stored.scan(range)) {
      this.doubts?.glance({ block, rows });
      const taken = wholes && block.parts ? rows.filter((row) => !block.parts?.has(row)) : rows;
      const results = this.chosenIn({ block, rows: taken }, fields);
      hasLeftParts ||= taken.length < rows.length;
      if (results) {
        this.fold(results);
      }
    }
    if (hasLeftParts && this.doubts?.areWholes) {
      for await (const { block, rows } of stored.scan(range)) {
        const results = this.chosenIn({ block, rows: rows.filter((row) => block.parts?.has(row)) }, fields);
        if (results) {
          this.fold(results);
        }
      }
    } else if (hasLeftParts) {
      await this.addStoredWholes(stored, range);
    }
    await this.doubts?.survey(stored);
  }

  /** Only its states tell whether a null has missed events, or had nothing to read. */
  mayHaveGap(valueOf: (field: string) => Value | undefined): boolean {
    return this.methods.some(({ field }) => valueOf(field) === null);
  }

  add(result: StreamResult): void {
    const { tied } = this;
    const wholes = tied && (result.part?.isOpen ?? tied.awaits(result)) ? tied : this.wholes;
    if (this.filters.passesGroup(result) && !wholes?.gather(result)) {
      this.waiting.add(result);
    }
  }

  /** Takes a result that is known to have no other parts. */
  addWhole(result: StreamResult): void {
    if (this.filters.passesGroup(result)) {
      this.waiting.add(result);
    }
  }

  /** Takes a result that is known to be all of its series, and so holds nothing for it. A million may come this way. */
  addGroup(result: StreamResult): void {
    if (this.filters.passes(result)) {
      this.waitingGroups.add(result);
    }
  }

  async frames(linkOf: (labels: Labels) => Link, remarks: readonly Notice[] = []): Promise<Frame[]> {
    const { pacer } = this.context;
    const doubted = (await this.doubts?.judge()) ?? [];
    await pacer.each((this.wholes ?? this.tied)?.combined() ?? [], (whole) => this.waiting.add(whole));
    this.waiting.flush();
    this.waitingGroups.flush();
    await pacer.each(this.points.groups(), ([key, points]) => this.offer(key, points, this.folds));

    const { series, notices } = this.selector.finish();
    if (this.skipped) {
      const { count, reason } = this.skipped;
      notices.push({ severity: 'warning', text: `Values left out: ${counted(count)}. In the first, ${reason}.` });
    }
    notices.push(...(this.gaps.size > 0 ? [noticeOf(this.gaps, 'null', ADDED_LATE)] : []));
    if (this.latest?.hasSkipped && !this.pointOf) {
      notices.push({ severity: 'info', text: OVERLAPPING });
    }
    return seriesFrames(series, {
      ...this.query,
      overTime: this.pointOf !== undefined,
      nameLabel: 'value',
      names: this.query.values,
      notices: [...doubted, ...notices, ...remarks],
      linksOf: ({ labels }) => [linkOf(labels)],
    });
  }

  private async addStoredWholes(stored: ResultsView, range: TimeRange): Promise<void> {
    const select = ({ block, rows }: ResultRows): Int32Array =>
      this.filters.passingGroup(
        block,
        rows.filter((row) => block.parts?.has(row))
      );
    const needsStates: NeedsStates = (block, row) =>
      this.mergesStates || this.mayHaveGap((field) => block.column(field).value(row));
    for await (const parts of stored.wholes(range, select)) {
      for await (const wholes of stored.joined(parts, needsStates)) {
        await this.context.pacer.each(wholes.flatMap(asOne), (whole) => this.waiting.add(whole));
      }
    }
  }

  private newFolds(memory: Allowance): Fold[] {
    const { shape } = this;
    const onSkip = (reason: string): void => void (this.skipped ??= { count: 0, reason }).count++;
    const onGap = (field: string): void => void this.gaps.add(field);
    return this.methods.map(({ field, method }) =>
      foldOf(method, {
        field,
        isLarge: hasLargeStates(shape, field),
        isByGroup: !this.keepsGroupsApart && mayRestOn(shape, field, 'addsUpOverGroups'),
        isMissing: shape.isMissing,
        memory,
        onSkip,
        onGap,
      })
    );
  }

  private chosenIn({ block, rows: inRange }: ResultRows, fields: readonly string[]): Results | undefined {
    const rows = this.filters.passingGroup(block, inRange);
    if (rows.length === 0) {
      return undefined;
    }
    block.decode(fields);
    const { parts, times } = block;
    return {
      events: block,
      rows,
      times,
      recipeOf: (row) => (parts?.has(row) ? parts.recipe(row) : undefined),
      endOf: (row) => (parts?.has(row) ? parts.end(row) : undefined),
      keyOf: (row) => (parts?.has(row) ? parts.key(row) : undefined),
      statesOf: (row, positions) => {
        checkRoom(this.context.memory, parts?.decodingBytes(positions) ?? 0);
        return parts?.part(row, positions).states ?? null;
      },
    };
  }

  private fold(given: Results): void {
    const [results, points] = this.take(given);
    this.folds.forEach((fold) => fold.add(results, points, this.points.count));
  }

  /** Those that pass the filters on values, and the point of each by row. */
  private place(given: Results): [Results, Int32Array] {
    const passing = { ...given, rows: this.filters.passingValues(given.events, given.rows) };
    const results = this.shape.every === undefined ? passing : timedByEnd(passing);
    return [results, this.points.of(results)];
  }

  /** Of those, the ones that count in their points. */
  private take(given: Results): [Results, Int32Array] {
    const [results, points] = this.place(given);
    return [this.latest ? { ...results, rows: this.latest.choose(results, points) } : results, points];
  }

  private offerGroups(results: Results): void {
    const { events, rows } = results;
    const keyAt = this.labelling.keysOf(events);
    briefly(this.context.memory, (memory) => {
      const folds = this.newFolds(memory);
      folds.forEach((fold) => fold.add(results, rows, rows.length));
      rows.forEach((row) => this.offer(keyAt(row), [[0, row]], folds));
    });
  }

  private offer(key: string, points: Array<[timeMs: number, point: number]>, folds: readonly Fold[]): void {
    const labels = this.labelling.labelsOf(key);
    const times = this.pointOf && points.map(([timeMs]) => timeMs);
    this.methods.forEach(({ field }, index) => {
      const values = points.map(([timeMs, point]) =>
        this.doubts?.has(labels, timeMs, field) ? null : plotted(folds[index]?.value(point))
      );
      this.selector.offer({ name: field, labels, times, values });
    });
  }
}
