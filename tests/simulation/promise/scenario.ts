import { HOUR_MS } from '../../../engine/model/duration';
import { Random } from '../random';

import { Definitions } from './definitions';
import { KEYS, TABLES } from './parts';
import { EDITS, LATENESS, RETRACTIONS, Steps, settingsOf } from './steps';

/** Two days after Berlin's clocks went forward, and one after the end of a week, a month and a quarter. */
const START_MS = Date.UTC(2024, 3, 2, 12, 30);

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

class LateSteps extends Steps {
  /** No two are at one time, since arrival would decide which of them a leaf holds. */
  private time() {
    const { random } = this;
    let timeMs = random.pick(this.moments) + random.pick([0, 0, -1, 1]) * random.pick([1, 1000, HOUR_MS / 2, HOUR_MS]);
    while (this.events.some(({ t }) => Date.parse(t) === timeMs)) {
      timeMs += random.pick([-1, 1]);
    }
    return new Date(timeMs).toISOString();
  }

  protected fresh(id: number) {
    const { random } = this;
    return {
      id,
      k: random.maybe(96, [...KEYS, 'a', 'a']),
      u: random.maybe(92, ['p', 'p', 'q', 'r']),
      v: random.chance(3)
        ? 'oops'
        : random.maybe(94, [random.below(6), random.below(6), (random.below(100) - 10) / 10, 10 / 3]),
      w: random.maybe(90, [1, 2, 3]),
      t: random.chance(1) ? 'soon' : this.time(),
    };
  }

  upload() {
    const table = this.random.pick(Object.keys(TABLES));
    return { table, rows: TABLES[table](this.random) };
  }
}

/** All that happens in one seed, as plain data. Of three seeds, one has lateness alone, one retractions too, and one edits too. */
export function scenarioOf(seed: number) {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  const weights = [LATENESS, RETRACTIONS, EDITS][seed % 3];
  const definitions = new Definitions(random, weights !== LATENESS);
  const opening = {
    startMs: START_MS,
    settings: settingsOf(random),
    definition: definitions.current,
    tables: Object.fromEntries(Object.entries(TABLES).map(([name, rowsOf]) => [name, rowsOf(random)])),
  };
  const steps = new LateSteps(
    random,
    definitions,
    random.list(1, 4, () => random.pick(MOMENTS))
  );
  const played = random.list(15, 30, () => steps.next(random.weighted(weights)));
  return JSON.parse(JSON.stringify({ ...opening, steps: [...played, steps.next('check')] }));
}
