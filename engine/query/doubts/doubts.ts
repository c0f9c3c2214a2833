import type { Notice } from '../../model/query/frames';
import type { Interval } from '../../periods/periods';
import type { ResultBlock, ResultRows } from '../../results/block/block';
import type { TimeRange } from '../../results/filter';
import { Maker } from '../../results/maker';
import type { Recipe } from '../../results/result';
import { nanosToMs } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import { detach } from '../../values/grouping';
import type { Value } from '../../values/value';
import { textOf } from '../filters';
import type { Labels } from '../frames/series';
import type { Present } from '../present';
import type { Method } from '../reduce/methods';
import type { QueryContext, ResultsView, SolutionView } from '../view';

import { type Asked, changeBetween, isExact } from './asked';
import { Meetings, type Pair } from './meetings';
import { type Origin, Origins } from './origins';
import { type Cut, findOverlaps, type Piece } from './overlaps';
import { edited, PARTIAL, recut, Verdicts } from './verdicts';

const PARTIAL_BYTES = 200;
const PIECE_BYTES = 400;

const EXTENT_FIELDS = ['meta.firstEventAt', 'meta.lastEventAt'];

/** These take results for things of one kind, so a day and a month must not meet in them. */
const COMPARING: readonly Method[] = ['avg', 'min', 'max', 'count'];

/** Where its results come from. With `present`, it shows the aggregate's own values of the results that are part of that. */
export interface Source {
  solution: SolutionView;
  stream: string;
  range: TimeRange;
  present?: Present;
}

/** A stored result or an open session. */
interface Sighting extends Omit<Piece, 'stepMs' | 'point'> {
  origin: Origin | undefined;
  read(field: string): Value | undefined;
  isShown: boolean;
}

/**
 * Finds the points that would merge unlike results, or pass a piece of a period off as the whole. The query's own scan
 * only notes how its results were made. They are read again only if that gives a reason.
 */
export class Doubts {
  private readonly origins: Origins;
  private readonly verdicts: Verdicts;
  /** A point is known by these. Any other label may differ between a result and the whole that it joins. */
  private readonly labels: readonly string[];
  private readonly groupFields: readonly string[];
  private readonly meetings: Meetings;
  /** The partial results that no earlier result completes, by their group and period; and the point of each. */
  private readonly partials = new Map<string, string | undefined>();
  private readonly changes = new Map<string, string | undefined>();
  private isSurveying = false;

  constructor(
    private readonly asked: Asked,
    private readonly source: Source,
    private readonly context: Pick<QueryContext, 'pacer' | 'memory'>
  ) {
    const { shape, labels, filters } = asked;
    this.labels = labels.filter((field) => shape.groupBy.includes(field));
    this.groupFields = shape.groupBy.filter((field) => labels.includes(field) || filters.fields.includes(field));
    this.origins = new Origins(source.solution, source.stream, this.groupFields);
    this.meetings = new Meetings(context.memory);
    this.verdicts = new Verdicts(context.memory);
    if (source.present) {
      this.origins.ofSessionsIn(source.present.period);
    }
  }

  /** Whether its results have been cut by other fields or periods too. */
  get hasSeveralCuts(): boolean {
    return this.origins.cuts.size > 1;
  }

  /** Whether no two of the results that it has been shown have the same group and period. */
  get areWholes(): boolean {
    return this.origins.areWholes && this.partials.size === 0;
  }

  /** Where the last period ends that it has seen a result of. */
  get seenToMs(): number {
    return Math.max(...Array.from(this.origins.cuts.values(), ({ toMs }) => toMs));
  }

  /** Must be shown all results of the range. */
  glance({ block, rows }: ResultRows): void {
    this.origins.meet({ block, rows });
    for (const row of block.mayHavePartial ? rows : []) {
      if (isPartial(block, row)) {
        this.context.memory.take(PARTIAL_BYTES);
        this.partials.set(detach(wholeAt(block, row)), undefined);
      }
    }
  }

  /** Follows the last `glance`. */
  async survey(stored: ResultsView, range = this.source.range): Promise<void> {
    const surroundings = this.origins.surroundingsOf(range);
    for (const each of surroundings) {
      for await (const found of stored.scan(each)) {
        this.origins.meet(found);
      }
    }
    const { all } = this.origins;
    const areUnlike = (one: Origin, at: number): boolean =>
      all.slice(at + 1).some((other) => this.asked.methods.some(({ field }) => this.changeIn(one, other, field)));
    this.isSurveying = this.hasSeveralCuts || this.partials.size > 0 || all.some(areUnlike);
    for (const each of this.isSurveying ? [range, ...(this.hasSeveralCuts ? surroundings : [])] : []) {
      for await (const { block, rows } of stored.scan(each)) {
        block.decode(rows.length > 0 ? [...this.groupFields, ...(this.hasSeveralCuts ? EXTENT_FIELDS : [])] : []);
        await this.context.pacer.each(rows, (row) => this.addStored(block, row, each === range));
      }
    }
  }

  /** Follows `survey`, for a result that was not stored by then. */
  addStored(block: ResultBlock, row: number, isInRange = true): void {
    if (!this.isSurveying) {
      return;
    }
    const { present } = this.source;
    const parts = block.parts?.has(row) ? block.parts : undefined;
    const key = parts?.key(row) ?? '';
    const startMs = block.times.ms[row] as number;
    const endMs = parts ? Date.parse(parts.end(row)) : startMs;
    const origin = this.origins.of(block, row);
    const [firstMs = startMs, lastMs = endMs - 1] = (this.hasSeveralCuts ? EXTENT_FIELDS : []).map(
      (field) => Date.parse(textOf(block.column(field).value(row))) || undefined
    );
    const read =
      present && parts
        ? readerOf(parts.recipe(row), key)
        : (field: string): Value | undefined => block.column(field).value(row);
    const isShown = isInRange && (!present || (parts !== undefined && present.takes(startMs, endMs)));
    const point = this.add({ origin, key, startMs, endMs, firstMs, lastMs, read, isShown });
    const whole = this.partials.size > 0 && parts ? wholeAt(block, row) : '';
    if (this.partials.has(whole) && isPartial(block, row)) {
      this.partials.set(whole, point);
    } else if (!this.asked.isTable) {
      this.partials.delete(whole);
    }
  }

  /** Follows `survey`. */
  addSession({ key, firstMs, lastMs }: Pick<Piece, 'key' | 'firstMs' | 'lastMs'>, period: Interval): void {
    if (this.isSurveying) {
      const origin = this.origins.ofSessionsIn(period);
      const [startMs, endMs] = [nanosToMs(period.start), nanosToMs(period.end)];
      this.add({ origin, key, startMs, endMs, firstMs, lastMs, read: readerOf(origin.recipe, key), isShown: true });
    }
  }

  /** Comes last, and before `has`. */
  async judge(): Promise<Notice[]> {
    const { verdicts, asked, context } = this;
    const all = asked.methods.map(({ field }) => field);
    const inexact = asked.methods.flatMap((shown) => (isExact(asked, shown) ? [] : shown.field));
    await context.pacer.each(this.meetings.pairs(), (pairs) => pairs.forEach((pair) => this.judgePair(pair)));
    await context.pacer.each(this.partials.values(), (point) => point && verdicts.add(point, all, PARTIAL));
    const cuts = [...this.origins.cuts.values()];
    for (const cut of cuts) {
      for (const other of cuts.filter((each) => each !== cut)) {
        const cause = recut(cut, other);
        await findOverlaps(cut, other, context.pacer, (point, overlap) =>
          verdicts.add(point, overlap === 'beyond' ? all : inexact, cause)
        );
      }
    }
    return verdicts.notices(asked.isTable ? 'not whole' : 'null');
  }

  has(labels: Labels, timeMs: number, field: string): boolean {
    return (
      !this.verdicts.isEmpty &&
      this.verdicts.has(
        this.nameOf(timeMs, (label) => labels[label]),
        field
      )
    );
  }

  private nameOf(timeMs: number, read: Sighting['read']): string {
    return JSON.stringify([timeMs, ...this.labels.map((field) => textOf(read(field)))]);
  }

  /** Returns its point. */
  private add({ origin, read, isShown, ...result }: Sighting): string | undefined {
    const { filters, pointOf, shape, isTable } = this.asked;
    const { memory } = this.context;
    const timeMs = shape.every === undefined || isTable ? result.startMs : result.endMs;
    const stepMs = isShown ? (pointOf?.(timeMs) ?? 0) : undefined;
    const point = stepMs !== undefined && filters.mayPassGroup(read) ? this.nameOf(stepMs, read) : undefined;
    if (origin && point !== undefined) {
      this.meetings.add(point, origin, timeMs);
    }
    const cut = origin?.cut;
    const piece = { ...result, key: detach(result.key), stepMs, point };
    if (cut && this.isNearOthers(cut, piece) && filters.mayPassGroup(read, cut.groupBy)) {
      memory.take(PIECE_BYTES + 4 * piece.key.length);
      cut.pieces.push(piece);
    }
    return point;
  }

  private isNearOthers(cut: Cut, { startMs, endMs, stepMs }: Piece): boolean {
    const stepOf = (timeMs: number): number => this.asked.pointOf?.(timeMs) ?? 0;
    return [...this.origins.cuts.values()].some((other) => {
      const sharesStep = stepMs !== undefined && stepOf(other.fromMs) <= stepMs && stepMs <= stepOf(other.toMs - 1);
      const overlaps = other.fromMs < endMs && startMs < other.toMs;
      return other !== cut && (overlaps || (sharesStep && other.isBlind !== cut.isBlind));
    });
  }

  private judgePair([point, one, other, areLatest]: Pair): void {
    for (const shown of this.asked.methods) {
      const { field, method } = shown;
      const mergesValues = method !== 'count' && (method !== 'last' || areLatest);
      const change = mergesValues ? this.changeIn(one, other, field) : undefined;
      if (change !== undefined) {
        this.verdicts.add(point, [field], edited(change));
      } else if (
        one.cut &&
        other.cut &&
        one.cut !== other.cut &&
        ((COMPARING.includes(method) && !isExact(this.asked, shown)) ||
          ((one.cut.slides || other.cut.slides) && (method !== 'last' || areLatest)))
      ) {
        this.verdicts.add(point, [field], recut(one.cut, other.cut));
      }
    }
  }

  private changeIn(one: Origin, other: Origin, field: string): string | undefined {
    const { all } = this.origins;
    const name = `${all.indexOf(one)} ${all.indexOf(other)} ${field}`;
    if (!this.changes.has(name)) {
      this.changes.set(name, changeBetween(this.asked, ...this.origins.inOrder(one, other), field));
    }
    return this.changes.get(name);
  }
}

function readerOf(recipe: Recipe, key: string): Sighting['read'] {
  const group = Maker.of(recipe).grouping.groupOf(key);
  return (field) => fieldReader(field)(group);
}

function isPartial(block: ResultBlock, row: number): boolean {
  return block.mayHavePartial && block.parts?.has(row) === true && block.column('meta.partial').value(row) === true;
}

function wholeAt({ parts }: ResultBlock, row: number): string {
  return `${parts?.period(row)} ${parts?.key(row)}`;
}
