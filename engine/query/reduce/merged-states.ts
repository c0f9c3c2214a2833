import type { States } from '../../accumulators/measures';
import { Maker } from '../../results/combine';
import type { Part } from '../../results/result';
import type { Value } from '../../values/value';

/** The states of several results as one, as if a single session had taken all their events. */
export class MergedStates {
  private newest: Part;
  private maker: Maker;
  private states: States;

  constructor(first: Part) {
    this.newest = first;
    this.maker = Maker.of(first.recipe);
    this.states = this.maker.statesOf(first);
  }

  add(part: Part): void {
    if (part.recipe !== this.newest.recipe) {
      const earlier = { ...this.newest, states: this.maker.measures.save(this.states) };
      this.newest = part;
      this.maker = Maker.of(part.recipe);
      this.states = this.maker.statesOf(earlier);
    }
    this.maker.measures.merge(this.states, this.maker.statesOf(part));
  }

  value(name: string): Value {
    return this.maker.value(this.states, name);
  }
}
