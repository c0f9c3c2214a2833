import { HOUR_MS } from '../../../engine/model/duration';
import { Random } from '../random';

import { Definitions } from './definitions';
import { KEYS, TABLES } from './parts';
import { isSelected } from './selection';

/** Two days after Berlin's clocks went forward, and one after the end of a week, a month and a quarter. */
export const START_MS = Date.UTC(2024, 3, 2, 12, 30);

/** Events gather at a few of these, so that late ones meet results. Most are a bound in some zone. */
const MOMENTS = [
  '2023-12-31T23:00Z',
  '2024-02-29T18:15Z',
  '2024-03-10T07:00Z',
  '2024-03-30T23:00Z',
  '2024-03-31T01:00Z',
  '2024-03-31T22:00Z',
  '2024-04-01T00:00Z',
  '2024-04-01T04:00Z',
  '2024-04-02T11:00Z',
].map(Date.parse);

const BACKFILLS = ['one', 'two'];

const LATENESS = {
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
const RETRACTIONS = { ...LATENESS, retract: 4, restore: 2, replace: 2, recompute: 1 };
const EDITS = { ...RETRACTIONS, retract: 2, restore: 1, edit: 4, upload: 2, recompute: 2 };

/** These steps can still be under way when the next begins. */
const OVERLAPPING = ['send', 'flush', 'endBackfill', 'retract', 'restore', 'recompute'];

/** Makes up steps. A step is `{ type, … }`, where `type` names a method of the player. */
class Steps {
  private readonly events = [];
  private readonly moments: number[];
  private readonly backfillChance: number;
  private readonly selections = [];
  private readonly retracted = new Set();
  /** Another event has taken their ids, so they cannot be restored. */
  private readonly replaced = [];

  constructor(
    private readonly random: Random,
    private readonly definitions: Definitions
  ) {
    this.moments = random.list(1, 4, () => random.pick(MOMENTS));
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

  /** No two are at one time, since arrival would decide which of them a leaf holds. */
  private time() {
    const { random } = this;
    let timeMs = random.pick(this.moments) + random.pick([0, 0, -1, 1]) * random.pick([1, 1000, HOUR_MS / 2, HOUR_MS]);
    while (this.events.some(({ t }) => Date.parse(t) === timeMs)) {
      timeMs += random.pick([-1, 1]);
    }
    return new Date(timeMs).toISOString();
  }

  /** A producer's copy differs only in `n`, which no function reads. */
  private event(id = undefined) {
    const { random, events } = this;
    const n = events.length + 1;
    const original = id === undefined && random.maybe(10, events);
    const wasRetracted =
      original && this.selections.some((selection) => isSelected(original, { ...selection, upTo: n }));
    const fresh = () => ({
      id: id ?? n,
      k: random.maybe(96, [...KEYS, 'a', 'a']),
      u: random.maybe(92, ['p', 'p', 'q', 'r']),
      v: random.chance(3)
        ? 'oops'
        : random.maybe(94, [random.below(6), random.below(6), (random.below(100) - 10) / 10, 10 / 3]),
      w: random.maybe(90, [1, 2, 3]),
      t: random.chance(1) ? 'soon' : this.time(),
    });
    events.push({ ...(original && !wasRetracted ? original : fresh()), n });
    return events.at(-1);
  }

  send() {
    const { random } = this;
    const events = random.list(1, random.pick([1, 3, 8]), () => this.event());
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

  upload() {
    const table = this.random.pick(Object.keys(TABLES));
    return { table, rows: TABLES[table](this.random) };
  }

  /** After an edit, everything is recomputed first: at once, or on either side of this time. */
  check() {
    const { random } = this;
    const splitAt = random.maybe(30, [new Date(random.pick(this.moments)).toISOString()]);
    return { splitAt, byClock: random.chance(40), releasesFirst: random.chance(50), limit: random.pick([3, 1000]) };
  }
}

/** All that happens in one seed, as plain data. Of three seeds, one has lateness alone, one retractions too, and one edits too. */
export function scenarioOf(seed: number) {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  const weights = [LATENESS, RETRACTIONS, EDITS][seed % 3];
  const definitions = new Definitions(random, weights !== LATENESS);
  const opening = {
    settings: {
      sliceSize: random.pick([1, 3, 4000, 4000]),
      compactAboveKb: random.pick([0, 1024]),
      spillAboveKb: random.pick([0, 0, 2, 1024]),
    },
    definition: definitions.current,
    tables: Object.fromEntries(Object.entries(TABLES).map(([name, rowsOf]) => [name, rowsOf(random)])),
  };
  const steps = new Steps(random, definitions);
  const played = random.list(15, 30, () => steps.next(random.weighted(weights)));
  return JSON.parse(JSON.stringify({ ...opening, steps: [...played, steps.next('check')] }));
}
