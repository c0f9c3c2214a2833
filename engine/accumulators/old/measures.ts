import type { ValuesDefinition } from '../../model/definition/values';
import { Rejection } from '../../values/errors';
import type { Stored } from '../../values/stored';
import { setField } from '../../values/fields';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import { compileFormulas, type Formula } from '../formulas';
import { Measure, continues } from './measure';
import type { Growing, States } from './operation';

export type { States } from './operation';

/** What one event adds to each value. */
export type Inputs = readonly unknown[];

/** The most different values that one `distinct` or `mode` takes from events. A Set ends at 16.7 million. */
export const MAX_DISTINCT_VALUES = 5_000_000;

/** A few outdated counts cost less than writing everything afresh. */
const OUTDATED_ALLOWANCE = 64;

/**
 * In a value's first slot, where no operation keeps a boolean: the value has missed some of the events that those
 * beside it have seen. It is null from then on, and so is all that it is merged into.
 */
const INCOMPLETE = false;

export interface MeasuresOptions {
  /** The values' ids by their names, unless the two are the same. */
  ids?: Readonly<Record<string, string>> | undefined;
  /** Times are those of arrival. A whole batch shares one, so `first` and `last` must follow the order of `add`. */
  onArrival?: boolean;
}

/** The `values` of an aggregate or the KPIs of a topology. It holds no state itself: callers keep `States`. */
export class Measures {
  readonly names: readonly string[];
  /** The fields of an event that the values read. */
  readonly fields: readonly string[];
  /** Some state keeps growing, and is best saved through `saveFixed` and `takeGrowth`. */
  readonly grows: boolean;
  /** The states can be stored as they are. */
  readonly isPlain: boolean;

  private readonly measures: Measure[] = [];
  private readonly byName = new Map<string, Measure>();
  private readonly ids: ReadonlyMap<string, string>;
  private readonly namesById = new Map<string, string>();
  private readonly formulas: readonly Formula[];
  private readonly boxed: readonly Measure[];
  private readonly growing: readonly Measure[];
  private readonly empty: States = [];
  private readonly inputs: unknown[];
  private readonly blankResults: Fields = {};
  /** Where `first` and `last` keep their times, if those are of arrival. */
  private readonly arrivalSlots: readonly number[];
  private lastArrival: bigint | undefined;

  /** Throws a DefinitionFault whose path starts with the value's name. */
  constructor(values: ValuesDefinition, isMissing: IsMissing, { ids = {}, onArrival = false }: MeasuresOptions = {}) {
    for (const [name, { op, ...settings }] of Object.entries(values)) {
      setField(this.blankResults, name, null);
      this.namesById.set(Object.hasOwn(ids, name) ? (ids[name] as string) : name, name);
      if (op !== undefined) {
        const measure = new Measure(name, { op, ...settings }, this.empty.length, isMissing);
        this.measures.push(measure);
        this.byName.set(name, measure);
        this.empty.push(...measure.operation.empty);
      }
    }
    this.names = Object.keys(values);
    this.ids = new Map(Array.from(this.namesById, ([id, name]) => [name, id]));
    this.fields = [...new Set(this.measures.flatMap(({ fields }) => fields))];
    this.formulas = compileFormulas(values);
    this.boxed = this.measures.filter(({ operation }) => operation.boxed);
    this.growing = this.measures.filter(({ operation }) => operation.growing);
    this.grows = this.growing.length > 0;
    this.isPlain = !this.grows && this.boxed.length === 0;
    this.inputs = this.measures.map(() => undefined);
    const ends = this.measures.filter(({ definition }) => definition.op === 'first' || definition.op === 'last');
    this.arrivalSlots = onArrival ? ends.map(({ at }) => at) : [];
    this.lastArrival = this.arrivalSlots.length > 0 ? 0n : undefined;
  }

  /** Makes later arrivals follow those in states from before a restart or an edit, even if the clock has gone back. */
  follow(states: States): void {
    for (const at of this.arrivalSlots) {
      const time = (states[at] || 0n) as bigint;
      this.lastArrival = time > (this.lastArrival ?? 0n) ? time : this.lastArrival;
    }
  }

  /** Throws a Rejection, and changes no state. The next call overwrites the result. */
  read(event: Fields): Inputs {
    let index = 0;
    for (const measure of this.measures) {
      this.inputs[index++] = measure.read(event);
    }
    return this.inputs;
  }

  /** Throws a Rejection if the inputs would take a growing state past its limit. */
  checkRoom(states: States, inputs: Inputs): void {
    for (const measure of this.growing) {
      const part = growingAt(states, measure);
      if (part && part.size >= MAX_DISTINCT_VALUES) {
        const text = inputs[this.measures.indexOf(measure)];
        if (typeof text === 'string' && !part.has(text)) {
          throw new Rejection(`"${measure.name}" is at its limit of ${MAX_DISTINCT_VALUES} different values`);
        }
      }
    }
  }

  get slots(): number {
    return this.empty.length;
  }

  create(): States {
    return this.empty.slice();
  }

  add(states: States, inputs: Inputs, time: bigint): void {
    if (this.lastArrival !== undefined) {
      time = this.lastArrival = time > this.lastArrival ? time : this.lastArrival + 1n;
    }
    let index = 0;
    for (const { operation, at } of this.measures) {
      const input = inputs[index++];
      if (input !== undefined && states[at] !== INCOMPLETE) {
        operation.add(states, at, input, time);
      }
    }
  }

  /** Takes back inputs, of values that have others too. False if the states are then of no use. Not for `onArrival`. */
  retract(states: States, inputs: Inputs, time: bigint): boolean {
    return this.measures.every(
      ({ operation, at }, index) => inputs[index] === undefined || operation.retract?.(states, at, inputs[index], time)
    );
  }

  /** Leaves `from` unchanged and unshared. What `into` gains counts as growth. */
  merge(into: States, from: States): void {
    for (const measure of this.measures) {
      mergeValue(into, measure, from, measure.at);
    }
  }

  /** Every value, in the order of the definition. */
  results(states: States): Fields {
    const results = { ...this.blankResults };
    let incomplete: string[] | undefined;
    for (const { name, operation, at, definition } of this.measures) {
      if (states[at] === INCOMPLETE) {
        (incomplete ??= []).push(name);
      } else {
        setField(results, name, operation.result(states, at, definition));
      }
    }
    for (const { name, uses, evaluate } of this.formulas) {
      // Or a formula that takes null for "no events" would hide the gap.
      if (incomplete?.some((each) => uses.includes(each))) {
        incomplete.push(name);
      } else {
        setField(results, name, evaluate(results));
      }
    }
    return results;
  }

  result(states: States, name: string): Value {
    const measure = this.byName.get(name);
    if (measure && states[measure.at] !== INCOMPLETE) {
      return measure.operation.result(states, measure.at, measure.definition);
    }
    return this.names.includes(name) ? (this.results(states)[name] ?? null) : null;
  }

  /** By position: only the same definition can load it. */
  save(states: States): Stored[] {
    const stored = this.saveFixed(states);
    for (const measure of this.growing) {
      stored[measure.at] = growingAt(states, measure)?.whole() ?? stored[measure.at] ?? null;
    }
    return stored;
  }

  /** All that the states hold then counts as growth. */
  load(stored: Stored): States {
    const slots = stored as readonly Stored[];
    const states = this.loadGrown(stored, this.grows ? [this.growing.map(({ at }) => slots[at] || null)] : []);
    this.regrow(states);
    return states;
  }

  /** All but the growing parts. */
  saveFixed(states: States): Stored[] {
    const stored = states.slice() as Stored[];
    for (const { operation, at } of this.boxed) {
      stored[at] &&= operation.boxed?.save(states[at]) ?? null;
    }
    for (const { at } of this.growing) {
      stored[at] &&= null;
    }
    return stored;
  }

  /** What the growing parts gained since the last call, if anything. */
  takeGrowth(states: States): Stored | undefined {
    const growth = this.growing.map((measure) => growingAt(states, measure)?.takeGrowth() ?? []);
    return growth.some((gained) => gained.length > 0) ? growth : undefined;
  }

  /** Takes what `saveFixed` gave last, and what `takeGrowth` gave, oldest first. */
  loadGrown(fixed: Stored, growths: readonly Stored[]): States {
    const slots = fixed as readonly Stored[];
    const states: States = slots.slice();
    for (const { operation, at } of this.boxed) {
      states[at] = slots[at] && operation.boxed?.load(slots[at]);
    }
    this.growing.forEach(({ operation, at }, index) => {
      const gains = growths.map((growth) => (growth as ReadonlyArray<Stored[] | null>)[index] ?? []);
      const part = gains.some((gained) => gained.length > 0) ? operation.growing?.() : undefined;
      gains.forEach((gained) => part?.restore(gained));
      states[at] = slots[at] === INCOMPLETE ? INCOMPLETE : (part ?? null);
    });
    return states;
  }

  /** Counts everything as growth again, for a caller that has dropped what it took before. */
  regrow(states: States): void {
    for (const measure of this.growing) {
      growingAt(states, measure)?.regrow();
    }
  }

  /** Whether so much of the growth taken so far is outdated that dropping it and regrowing pays. */
  shouldRegrow(states: States): boolean {
    let live = 0;
    let outdated = 0;
    for (const measure of this.growing) {
      live += growingAt(states, measure)?.size ?? 0;
      outdated += growingAt(states, measure)?.outdated ?? 0;
    }
    return outdated > live + OUTDATED_ALLOWANCE;
  }

  /** What one of these values was called in an earlier definition, if that had it. */
  nameIn(previous: Measures, name: string): string | undefined {
    const idThere = previous.ids.get(name);
    // The results of an aggregate that this one has replaced know its values by name alone.
    const isNamesake = idThere !== undefined && !this.namesById.has(idThere);
    return previous.namesById.get(this.ids.get(name) as string) ?? (isNamesake ? name : undefined);
  }

  /** Carries states over from an earlier definition. A value that it lacked is incomplete. All counts as growth. */
  adopt(previous: Measures, states: States, goesOn = continues): States {
    const adopted = this.create();
    for (const measure of this.measures) {
      const before = this.measureIn(previous, measure.name);
      if (before && goesOn(measure.definition, before.definition)) {
        mergeValue(adopted, measure, states, before.at);
      } else {
        adopted[measure.at] = INCOMPLETE;
      }
    }
    return adopted;
  }

  /** The values whose earlier states would no longer mean the same. */
  conflicts(previous: Measures, goesOn = continues): string[] {
    return this.names.filter((name) => {
      const [before, now] = [this.measureIn(previous, name), this.byName.get(name)];
      const isKept = before && now ? goesOn(now.definition, before.definition) : before === now;
      return !isKept && this.nameIn(previous, name) !== undefined;
    });
  }

  /** The values of an earlier definition whose states have no place here. */
  dropped(previous: Measures): string[] {
    const kept = new Set(this.names.map((name) => this.nameIn(previous, name)));
    return previous.measures.flatMap(({ name }) => (kept.has(name) ? [] : name));
  }

  private measureIn(previous: Measures, name: string): Measure | undefined {
    return previous.byName.get(this.nameIn(previous, name) ?? '');
  }
}

function growingAt(states: States, { at }: Measure): Growing | null {
  return (states[at] as Growing | null | typeof INCOMPLETE) || null;
}

function mergeValue(into: States, { operation, at }: Measure, from: States, fromAt: number): void {
  if (from[fromAt] === INCOMPLETE) {
    into[at] = INCOMPLETE;
  } else if (into[at] !== INCOMPLETE) {
    operation.merge(into, at, from, fromAt);
  }
}
