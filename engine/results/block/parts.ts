import { Column } from '../../batch/column';
import type { Times } from '../../batch/times';
import { groupValue } from '../../values/grouping';
import { packr } from '../../values/packing';
import type { Stored } from '../../values/stored';
import type { Value } from '../../values/value';
import { Maker, sameState } from '../maker';
import type { RenamedValues } from '../renamed-values';
import { recipeWith } from '../renaming';
import type { Part, Recipe } from '../result';
import { loadLookedUp, loadRecipe } from '../storage';

import { NO_ORIGIN, type PartLayout, type PartSections, type Section, lengthOf, listOf } from './layout';

/** How much larger states are once they are unpacked. */
const UNPACKED = 4;

/** Up to this, a value is worked out sooner than it is found in the JSON. */
const SMALL_STATE_BYTES = 24;

type RowReader = (row: number) => Value;

/** The groups, periods and states of a block's results. Only the rows that `has` accepts may be asked about. */
export class BlockParts {
  private readonly recipes: readonly Recipe[];
  private readonly keyHashes: DataView;
  private readonly origin: readonly number[];
  private readonly states: Array<Stored[] | undefined> = [];
  private keyList: string[] | undefined;
  private keyTexts: string[][] | undefined;
  private lookedUp: Array<string | null> | undefined;
  private lastPeriod = { row: -1, name: '' };

  constructor(
    private readonly sections: PartSections,
    private readonly times: Times,
    renamed: RenamedValues
  ) {
    const recipes = sections.recipes.map(loadRecipe);
    this.recipes = renamed.isEmpty ? recipes : recipes.map((recipe) => recipeWith(recipe, renamed));
    this.origin = listOf(sections.origin);
    const { buffer, byteOffset, length } = sections.keyHashes;
    this.keyHashes = new DataView(buffer, byteOffset, length);
  }

  /** The length of its keys and states, without decoding them. */
  get bytes(): number {
    const { keys, states, lookedUp } = this.sections;
    return [keys, ...states, ...(lookedUp ? [lookedUp] : [])].reduce((sum, section) => sum + lengthOf(section), 0);
  }

  /** What its keys and states take as they are stored. */
  get storedBytes(): number {
    const { keys, states } = this.sections;
    return [keys, ...states].reduce(
      (sum, section) => sum + (section instanceof Uint8Array ? section : section[0]).length,
      0
    );
  }

  /** Every row is a part, and none has a value that has been renamed since. */
  get areCurrent(): boolean {
    const { origin, times, recipes } = this;
    return origin.length === times.length && !origin.includes(NO_ORIGIN) && recipes.every(({ renamed }) => !renamed);
  }

  has(row: number): boolean {
    return row < this.origin.length && this.origin[row] !== NO_ORIGIN;
  }

  key(row: number): string {
    return (this.keyList ??= listOf<string>(this.sections.keys))[row] as string;
  }

  keyHash(row: number): number {
    return this.keyHashes.getInt32(4 * row, true);
  }

  recipe(row: number): Recipe {
    return this.recipes[this.originAt(row)[0]] as Recipe;
  }

  /** `meta.end`. */
  end(row: number): string {
    return this.originAt(row)[1];
  }

  /** Equal for two parts with the same key exactly if they belong to one whole. */
  period(row: number): string {
    const { origin, lastPeriod } = this;
    const { ms, nanos } = this.times;
    const known = lastPeriod.row;
    if (known < 0 || origin[known] !== origin[row] || ms[known] !== ms[row] || nanos[known] !== nanos[row]) {
      lastPeriod.row = row;
      lastPeriod.name = `${ms[row]} ${nanos[row]} ${this.end(row)} ${Maker.of(this.recipe(row)).groupingText}`;
    }
    return lastPeriod.name;
  }

  /** It holds on to nothing of the block. With `positions`, its other states are absent. */
  part(row: number, positions?: readonly number[]): Part {
    const states: Stored[] = [];
    for (let at = 0, count = positions?.length ?? this.originAt(row)[2]; at < count; at++) {
      const position = positions ? (positions[at] as number) : at;
      states[position] = this.stateAt(position, row);
    }
    this.lookedUp ??= this.sections.lookedUp ? listOf<string | null>(this.sections.lookedUp) : [];
    const lookedUp = loadLookedUp(positions ? null : this.lookedUp[row]);
    return { key: this.key(row), states, recipe: this.recipe(row), lookedUp };
  }

  /** The most memory that it takes to decode one part, with all its states or those at some positions. */
  decodingBytes(positions?: readonly number[]): number {
    const { states } = this.sections;
    const sections = positions?.map((position) => states[position] as Section) ?? states;
    return UNPACKED * sections.reduce((sum, section) => sum + lengthOf(section), 0);
  }

  /** A field of every row, if keys or small states are sure to give what the JSON has. */
  column(field: string): Column | undefined {
    const readers = this.areCurrent ? this.recipes.map((recipe) => this.readerOf(recipe, field)) : [undefined];
    if (readers.includes(undefined)) {
      return undefined;
    }
    const column = new Column(this.times.length);
    for (let row = 0; row < column.length; row++) {
      column.set(row, (readers[this.originAt(row)[0]] as RowReader)(row));
    }
    return column;
  }

  private readerOf(recipe: Recipe, field: string): RowReader | undefined {
    const maker = Maker.of(recipe);
    const { grouping } = maker;
    const { name, measures, positions } = maker.projectionOf(field);
    const index = grouping.fields.indexOf(field);
    if (!maker.leavesAlone(field)) {
      return undefined;
    }
    if (name === undefined) {
      const isOnly = grouping.fields.length === 1;
      return index < 0 ? undefined : (row) => groupValue(isOnly ? this.key(row) : (this.textsOf(row)[index] as string));
    }
    if (this.decodingBytes(positions) > UNPACKED * SMALL_STATE_BYTES * this.times.length) {
      return undefined;
    }
    const table = measures.createTable();
    const saved: Stored[] = [];
    return (row) => {
      for (let at = 0; at < positions.length; at++) {
        saved[positions[at] as number] = this.stateAt(positions[at] as number, row);
      }
      table.clear(0);
      table.adoptSaved(0, maker.measures, saved, sameState);
      return table.result(0, name);
    };
  }

  private textsOf(row: number): string[] {
    // Each key of several fields is a list in JSON, and one call parses them sooner than many.
    this.keyTexts ??= JSON.parse(
      `[${Array.from(this.origin, (_, each) => (this.recipe(each).groupBy.length > 1 ? this.key(each) : 0))}]`
    ) as string[][];
    return this.keyTexts[row] as string[];
  }

  private stateAt(position: number, row: number): Stored {
    const state = this.statesAt(position)[row] as Stored;
    return typeof state === 'object' && state !== null
      ? (packr.unpack(Buffer.from(state as Uint8Array)) as Stored)
      : state;
  }

  private originAt(row: number): PartLayout {
    return this.sections.origins[this.origin[row] as number] as PartLayout;
  }

  private statesAt(position: number): Stored[] {
    return (this.states[position] ??= listOf(this.sections.states[position] as Section));
  }
}
