import type { Random } from '../random';

import { isSelected } from './selection';

const BACKFILLS = ['one', 'two'];

export const LATENESS = {
  rename: 1,
  send: 14,
  flush: 6,
  pass: 4,
  endBackfill: 2,
  restart: 2,
  resend: 1,
  deliver: 1,
  check: 1,
};
export const RETRACTIONS = { ...LATENESS, retract: 4, restore: 2, replace: 2, recompute: 1 };
export const EDITS = { ...RETRACTIONS, retract: 2, restore: 1, edit: 4, upload: 2, recompute: 2 };

/** These steps can still be under way when the next begins. */
const OVERLAPPING = ['send', 'flush', 'endBackfill', 'retract', 'restore', 'recompute'];

/** Makes up steps. A step is `{ type, … }`, where `type` names a method of the player. */
export abstract class Steps {
  protected readonly events = [];
  protected requestSizes = [1, 3, 8];
  private readonly backfillChance: number;
  private readonly selections = [];
  private readonly retracted = new Set();
  /** Another event has taken their ids, so they cannot be restored. */
  private readonly replaced = [];

  constructor(
    protected readonly random: Random,
    protected readonly definitions,
    /** Events gather at these. */
    protected readonly moments: number[]
  ) {
    this.backfillChance = random.pick([0, 20, 60]);
  }

  next(type: string) {
    const { random } = this;
    const step = { type, ...this[type]?.() };
    if (type !== 'check' && type !== 'restart' && random.chance(15)) {
      step.fault = { commit: random.pick([0, 0, 1, 2, 3]), when: random.pick(['before', 'after']) };
    }
    if (OVERLAPPING.includes(type) && random.chance(30)) {
      step.turns = random.pick([0, 1, 2, 4, 8, 20]);
    }
    return step;
  }

  protected abstract fresh(id: number): object;

  /** A producer's copy differs only in `n`, which no function reads. */
  protected copyOf(original) {
    return original;
  }

  private event(id = undefined) {
    const { random, events } = this;
    const n = events.length + 1;
    const original = id === undefined && random.maybe(10, events);
    const wasRetracted =
      original && this.selections.some((selection) => isSelected(original, { ...selection, upTo: n }));
    events.push({ ...(original && !wasRetracted ? this.copyOf(original) : this.fresh(id ?? n)), n });
    return events.at(-1);
  }

  send() {
    const { random } = this;
    const events = random.list(1, random.pick(this.requestSizes), () => this.event());
    return { events, backfill: random.maybe(this.backfillChance, BACKFILLS) };
  }

  flush() {
    const { random } = this;
    const aggregators = this.definitions.current.streams.flatMap(({ functions }) =>
      functions.filter((each) => each.aggregate ?? each.window)
    );
    return { only: random.maybe(60, aggregators)?.name };
  }

  pass() {
    return { minutes: this.random.pick([1, 1, 70, 70, 70, 26 * 60]) };
  }

  endBackfill() {
    return { backfill: this.random.pick(BACKFILLS) };
  }

  private selection() {
    const { random, events } = this;
    const field = random.pick(['id', 'id', 'id', 'k', 'u', 'w']);
    const values = random.list(1, field === 'id' ? 3 : 1, () => random.pick(events)?.[field] ?? 1);
    return { field, values, upTo: events.length };
  }

  retract() {
    const selection = this.selection();
    this.selections.push(selection);
    this.events.filter((event) => isSelected(event, selection)).forEach((event) => this.retracted.add(event));
    return { selection };
  }

  restore() {
    const selection = this.random.maybe(70, this.selections) ?? this.selection();
    if (this.replaced.some((event) => isSelected(event, selection))) {
      return { type: 'flush' };
    }
    this.events.filter((event) => isSelected(event, selection)).forEach((event) => this.retracted.delete(event));
    return { selection };
  }

  replace() {
    const { id } = this.random.pick([...this.retracted]) ?? {};
    const earlier = this.events.filter((event) => event.id === id);
    const isFree = earlier.every((event) => this.retracted.has(event));
    this.replaced.push(...(isFree ? earlier : []));
    return { events: [this.event(isFree ? id : undefined)] };
  }

  recompute() {
    const bound = new Date(this.random.pick(this.moments)).toISOString();
    return this.random.pick([{}, { from: bound }, { to: bound }]);
  }

  edit() {
    return { kind: this.definitions.edit(), definition: this.definitions.current };
  }

  rename() {
    this.definitions.renameValue();
    return { definition: this.definitions.current };
  }

  /** After an edit, everything is recomputed first: at once, or on either side of this time. */
  check() {
    const { random } = this;
    const splitAt = random.maybe(30, [new Date(random.pick(this.moments)).toISOString()]);
    return { splitAt, byClock: random.chance(40), releasesFirst: random.chance(50), limit: random.pick([3, 1000]) };
  }
}

export function settingsOf(random: Random) {
  return {
    sliceSize: random.pick([1, 3, 4000, 4000]),
    compactAboveKb: random.pick([0, 1024]),
    spillAboveKb: random.pick([0, 0, 2, 1024]),
  };
}
