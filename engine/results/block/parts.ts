import { Column } from '../../batch/column';
import type { Times } from '../../batch/times';
import type { Stored } from '../../values/stored';
import { Maker } from '../combine';
import type { RenamedValues } from '../renamed-values';
import { recipeWith } from '../renaming';
import type { Part, Recipe } from '../result';
import { loadLookedUp, loadRecipe } from '../storage';

import { NO_ORIGIN, type Origin, type PartSections, type Section, lengthOf, listOf, packr } from './layout';

const NUMBER_BYTES = 8;

/** The groups, periods and states of a block's results. Only the rows that `has` accepts may be asked about. */
export class BlockParts {
  private readonly recipes: readonly Recipe[];
  private readonly origin: readonly number[];
  private readonly states: Array<Stored[] | undefined> = [];
  private keyList: string[] | undefined;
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
  }

  /** The length of its keys and states, without decoding them. */
  get bytes(): number {
    const { keys, states, lookedUp } = this.sections;
    return [keys, ...states, ...(lookedUp ? [lookedUp] : [])].reduce((sum, section) => sum + lengthOf(section), 0);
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

  /** It holds on to nothing of the block. */
  part(row: number): Part {
    const states: Stored[] = [];
    for (let position = 0, width = this.originAt(row)[2]; position < width; position++) {
      const state = this.statesAt(position)[row] as Stored;
      states.push(state instanceof Uint8Array ? (packr.unpack(Buffer.from(state)) as Stored) : state);
    }
    this.lookedUp ??= this.sections.lookedUp ? listOf<string | null>(this.sections.lookedUp) : [];
    return { key: this.key(row), states, recipe: this.recipe(row), lookedUp: loadLookedUp(this.lookedUp[row]) };
  }

  /** How many bytes a row's states take before they are unpacked. */
  stateBytes(row: number): number {
    let bytes = 0;
    for (let position = 0, width = this.originAt(row)[2]; position < width; position++) {
      const state = this.statesAt(position)[row];
      bytes += state instanceof Uint8Array || typeof state === 'string' ? state.length : NUMBER_BYTES;
    }
    return bytes;
  }

  /** A field of every row, if keys or plain states are sure to give what the JSON has. */
  column(field: string): Column | undefined {
    const makers = this.recipes.map((recipe) => Maker.of(recipe));
    if (!this.areCurrent || !makers.every((maker) => maker.showsGroupField(field))) {
      return undefined;
    }
    const column = new Column(this.times.length);
    for (let row = 0; row < column.length; row++) {
      const { grouping } = makers[this.originAt(row)[0]] as Maker;
      column.set(row, grouping.valuesOf(this.key(row))[grouping.fields.indexOf(field)]);
    }
    return column;
  }

  private originAt(row: number): Origin {
    return this.sections.origins[this.origin[row] as number] as Origin;
  }

  private statesAt(position: number): Stored[] {
    return (this.states[position] ??= listOf(this.sections.states[position] as Section));
  }
}
