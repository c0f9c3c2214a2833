import type { AccumulatorTable } from '../../accumulators/table';
import { Maker, type Projection, sameState } from '../../results/maker';
import type { Recipe } from '../../results/result';
import { withRoom } from '../../state/growth';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import { plotted } from '../frames/series';

import type { Fold, FoldSetup, Results } from './fold';
import { cannotReduce } from './methods';

const LACKS_STATES = 'only the results of an aggregate with a period keep the states to join them exactly';

/** Holds the states of the points whose newest result has one recipe. A point's number is its slot. */
class Holder {
  readonly maker: Maker;
  readonly projection: Projection;
  readonly table: AccumulatorTable;
  bytes = 0;

  constructor(recipe: Recipe, field: string) {
    this.maker = Maker.of(recipe);
    this.projection = this.maker.projectionOf(field);
    this.table = this.projection.measures.createTable();
  }

  value(point: number): Value {
    const { name } = this.projection;
    return name === undefined ? null : this.table.result(point, name);
  }
}

/** Merges the states of one value, as if a single session had taken all the events of a point. */
export class MergingFold implements Fold {
  readonly readsField = false;
  readonly expect: Fold['expect'];
  private readonly holders = new Map<Recipe, Holder>();
  /** For each point, who has its states, or its value if nothing more can be added. */
  private readonly points: Array<Holder | number | null | undefined> = [];
  /** How many results each point has yet to get, if that is known. Its states go with the last. */
  private awaited = new Int32Array(0);

  constructor(private readonly setup: FoldSetup) {
    this.expect = setup.isLarge ? (...heard) => this.count(...heard) : undefined;
  }

  add(results: Results, points: Int32Array, pointCount: number): void {
    const { field, isLarge } = this.setup;
    const { events, rows } = results;
    while (this.points.length < pointCount) {
      this.points.push(undefined);
    }
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const point = points[row] as number;
      const before = this.points[point];
      const recipe = results.recipeOf(row);
      const holder = recipe && this.holderOf(recipe);
      const isLast = point < this.awaited.length && --(this.awaited[point] as number) === 0;
      if (before === undefined && (!holder || (isLast && holder.maker.leavesAlone(field)))) {
        this.points[point] = plotted(events.column(field).value(row));
      } else if (holder && (before === undefined || before instanceof Holder)) {
        this.merge(point, before, holder, results.statesOf(row, holder.projection.positions), isLast);
      } else {
        throw cannotReduce(field, LACKS_STATES);
      }
      if (holder && isLarge) {
        this.account(holder);
      }
    }
    this.holders.forEach((holder) => this.account(holder));
  }

  value(point: number): Value | undefined {
    const state = this.points[point];
    return state instanceof Holder ? state.value(point) : state;
  }

  /** Merges points that each have one group. It overwrites the two slots after the last point. */
  valueOfGroups(groups: readonly number[]): Value | undefined {
    const holders = groups.map((point) => this.points[point]);
    if (groups.length <= 1) {
      return this.value(groups[0] ?? -1);
    }
    if (!holders.every((each) => each instanceof Holder)) {
      throw cannotReduce(this.setup.field, LACKS_STATES);
    }
    const newest = holders.at(-1) as Holder;
    const [{ table }, all, one] = [newest, this.points.length, this.points.length + 1];
    table.clear(all);
    holders.forEach((holder, at) => {
      table.clear(one);
      table.adopt(one, holder.table, groups[at] as number, sameState);
      table.mergeGroup(all, table, one);
    });
    return newest.value(all);
  }

  private count(rows: Int32Array, points: Int32Array, pointCount: number): void {
    this.awaited = withRoom(this.awaited, pointCount);
    rows.forEach((row) => (this.awaited[points[row] as number] as number)++);
  }

  private merge(point: number, before: Holder | undefined, holder: Holder, states: Stored, isLast: boolean): void {
    const { table, maker } = holder;
    if (before !== holder) {
      table.clear(point);
      if (before) {
        table.adopt(point, before.table, point, sameState);
        before.table.clear(point);
      }
    }
    table.adoptSaved(point, maker.measures, states as Stored[], sameState);
    this.points[point] = isLast ? plotted(holder.value(point)) : holder;
    if (isLast) {
      table.clear(point);
    }
  }

  private holderOf(recipe: Recipe): Holder {
    let holder = this.holders.get(recipe);
    if (!holder) {
      this.holders.set(recipe, (holder = new Holder(recipe, this.setup.field)));
    }
    return holder;
  }

  private account(holder: Holder): void {
    const { memory } = this.setup;
    memory.give(holder.bytes);
    memory.take((holder.bytes = holder.table.bytes));
  }
}
