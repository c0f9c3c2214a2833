import { traitsOf } from '../model/definition/operations';
import type { ValuesDefinition } from '../model/definition/values';
import type { TimeSettings } from '../time/time-values';
import { setField } from '../values/fields';
import type { Fields } from '../values/value';

import { compileFormulas, type Formula, withValuesUsed } from './formulas';
import { type Continuity, continues, type Measure } from './measure';
import { operationOf } from './operations/operations';

/** The values of one definition: where each lies in a state, and which value of another definition it goes on from. */
export class ValueList {
  readonly names: readonly string[];
  /** Those that have an operation, in the order of the definition. */
  readonly measures: readonly Measure[];
  readonly formulas: readonly Formula[];
  readonly savedLength: number = 0;
  /** Every value as null, in the order of the definition. */
  readonly blankResults: Fields = {};
  private readonly indexes: ReadonlyMap<string, number>;
  private readonly ids: ReadonlyMap<string, string>;
  private readonly namesById = new Map<string, string>();
  private readonly sources = new WeakMap<ValueList, { goesOn: Continuity; indexes: readonly number[] }>();

  /** Throws a DefinitionFault whose path starts with the value's name. */
  constructor(values: ValuesDefinition, ids: Readonly<Record<string, string>>, time: TimeSettings | undefined) {
    const measures: Measure[] = [];
    for (const [name, { op, ...settings }] of Object.entries(values)) {
      setField(this.blankResults, name, null);
      this.namesById.set(Object.hasOwn(ids, name) ? (ids[name] as string) : name, name);
      if (op !== undefined) {
        const definition = { op, ...settings };
        const operation = operationOf(definition);
        measures.push({ name, definition, operation, savedAt: this.savedLength });
        this.savedLength += operation.savedLength;
      }
    }
    this.names = Object.keys(values);
    this.measures = measures;
    this.indexes = new Map(measures.map(({ name }, index) => [name, index]));
    this.ids = new Map(Array.from(this.namesById, ([id, name]) => [name, id]));
    this.formulas = compileFormulas(values, time);
  }

  /** A value's place among the `measures`; -1 for a formula or an unknown name. */
  indexOf(name: string | undefined): number {
    return name === undefined ? -1 : (this.indexes.get(name) ?? -1);
  }

  /** Whether groups must each be merged over time before they are merged with each other. */
  get addsUpOverGroups(): boolean {
    return this.measures.some(({ definition }) => traitsOf(definition.op).addsUpOverGroups);
  }

  /** The positions of a saved state that the results of these values depend on. */
  savedPositionsOf(names: readonly string[]): number[] {
    const needed = withValuesUsed(names, this.formulas);
    return this.measures
      .filter(({ name }) => needed.has(name))
      .flatMap(({ savedAt, operation }) => Array.from({ length: operation.savedLength }, (_, at) => savedAt + at));
  }

  /** What one of these values was called in an earlier definition, if that had it. */
  nameIn(previous: ValueList, name: string): string | undefined {
    const idThere = previous.ids.get(name);
    // The results of an aggregate that this one has replaced know its values by name alone.
    const isNamesake = idThere !== undefined && !this.namesById.has(idThere);
    return previous.namesById.get(this.ids.get(name) as string) ?? (isNamesake ? name : undefined);
  }

  /** For each of the `measures`, the index of the earlier one that it goes on from, or -1. */
  sourcesIn(previous: ValueList, goesOn: Continuity): readonly number[] {
    const known = this.sources.get(previous);
    if (known?.goesOn === goesOn) {
      return known.indexes;
    }
    const indexes = this.measures.map(({ name, definition }) => {
      const index = previous.indexOf(this.nameIn(previous, name));
      const before = previous.measures[index];
      return before && goesOn(definition, before.definition) ? index : -1;
    });
    this.sources.set(previous, { goesOn, indexes });
    return indexes;
  }

  /** The values whose earlier states would no longer mean the same. */
  conflicts(previous: ValueList, goesOn: Continuity = continues): string[] {
    return this.names.filter((name) => {
      const nameBefore = this.nameIn(previous, name);
      const [before, now] = [previous.measures[previous.indexOf(nameBefore)], this.measures[this.indexOf(name)]];
      const isKept = before && now ? goesOn(now.definition, before.definition) : before === now;
      return !isKept && nameBefore !== undefined;
    });
  }

  /** The values of an earlier definition whose states have no place here. */
  dropped(previous: ValueList): string[] {
    const kept = new Set(this.names.map((name) => this.nameIn(previous, name)));
    return previous.measures.flatMap(({ name }) => (kept.has(name) ? [] : name));
  }
}
