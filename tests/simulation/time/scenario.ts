import { EDITS, LATENESS, RETRACTIONS, Steps, settingsOf } from '../promise/steps';
import { Random } from '../random';

import { Definitions, SECOND } from './definitions';
import { lengthMs, periodAt, readTime, wallOf } from './model/calendar';
import { LIMITS } from './model/kpis';
import { ANCHORS, CLOCK_CHANGES, MONTH_ENDS, SCALES, ZONES } from './scales';

const MINUTE_MS = 60_000;

/** Events lie within so many lengths of the scale from the scenario's moment. */
const SPREAD = 5;

const ACTIONS = { pin: 1, flushSome: 3, deleteAndUndo: 2 };

const iso = (timeMs: number) => new Date(timeMs).toISOString();

class TimeSteps extends Steps {
  private readonly scaleMs: number;
  /** Each event's time, by its id. */
  private readonly times = new Map();

  constructor(
    random: Random,
    definitions: Definitions,
    private readonly setting
  ) {
    const scaleMs = lengthMs(setting.scale);
    super(random, definitions, [setting.momentMs, setting.momentMs - 2 * scaleMs, setting.momentMs + scaleMs / 2]);
    this.scaleMs = scaleMs;
    // Few events leave gaps, which late ones fill and retractions open.
    this.requestSizes = random.pick([[1], [1, 3], this.requestSizes]);
  }

  next(type: string) {
    const step = super.next(type);
    if (type === 'deleteAndUndo') {
      // A lost answer would leave the deletion unknown.
      return { ...step, fault: undefined };
    }
    // Where arrival decides, it must be known.
    return step.events && this.setting.hasTies ? { ...step, turns: undefined } : step;
  }

  /** Most are on a bound, beside one, or a whole `fill.for` from one. */
  someTime() {
    const { random, scaleMs } = this;
    const { momentMs, scale, zone } = this.setting;
    const near = momentMs + ((random.below(4 * SPREAD) - 2 * SPREAD) * scaleMs) / 2;
    const timeMs = random.chance(40) ? periodAt(near, { period: scale, zone }).start : near;
    return timeMs + random.pick([0, 0, 0, 0, -1, 1, random.below(scaleMs / 2000) * 1000]);
  }

  private has = (text: string) => JSON.stringify(this.definitions.streams).includes(text);

  private textOf(timeMs: number) {
    const { writtenIn, zone, hasTies } = this.setting;
    // Without its offset, a time in a repeated hour may be read as that of another event.
    return hasTies && this.random.chance(30) ? iso(wallOf(timeMs, writtenIn ?? zone)).slice(0, -1) : iso(timeMs);
  }

  private reading() {
    const { random } = this;
    const counts = [random.below(9), random.below(200), random.below(200), 2 ** 32 - 1 - random.below(9)];
    const odd = random.maybe(12, [null, 'NA', 'NA', 'oops']);
    return {
      v: odd === undefined ? random.pick([random.below(6), random.below(6), (random.below(100) - 10) / 10]) : odd,
      c: random.maybe(90, counts),
    };
  }

  /** The group "a" moves to another anchor at the scenario's moment, and strays now and then. */
  private anchorOf(k: string, timeMs: number) {
    const isStray = Math.floor(timeMs / (this.scaleMs / 2)) % 5 === 0;
    return k !== 'a' ? ANCHORS[k] : ANCHORS[isStray ? 'c' : timeMs < this.setting.momentMs ? 'a' : 'b'];
  }

  protected fresh(id: number) {
    const { random, setting, has } = this;
    const to = [LIMITS, SECOND].find((stream) => has(stream) && random.chance(stream === SECOND ? 50 : 20));
    const tie =
      setting.hasTies &&
      to !== LIMITS &&
      random.maybe(
        20,
        this.events.filter((event) => event.to === to)
      );
    let timeMs = tie ? this.times.get(tie.id) : this.someTime();
    while (!tie && [...this.times.values()].includes(timeMs)) {
      timeMs += random.pick([-1, 1]);
    }
    this.times.set(id, timeMs);
    const k = tie?.k ?? random.pick(['a', 'a', 'a', 'a', 'b', 'b', 'c']);
    if (to === LIMITS) {
      return { id, to, k, limit: random.maybe(90, [0, 2, 5]), t: iso(timeMs) };
    }
    return {
      id,
      to,
      k,
      u: random.pick(['p', 'p', 'p', 'q']),
      w: random.maybe(30, [1, 2]),
      ...this.reading(),
      since: has('anchor') ? this.anchorOf(k, timeMs) : undefined,
      note: has('json(') ? JSON.stringify(this.reading()) : undefined,
      items: has('unnest') ? random.list(0, 3, () => this.reading()) : undefined,
      t: random.chance(1) ? 'soon' : this.textOf(timeMs),
    };
  }

  /** An id may have a second time: less than `within` away, just that far, or further. */
  protected copyOf(original) {
    const { random, setting } = this;
    const shiftMs = [-3, -2, -1, -0.5, 0.5, 1][original.id % 6] * this.scaleMs;
    const isMoved =
      setting.hasTies && !setting.isPunctual && !original.to && !this.has('validFrom') && random.chance(50);
    return isMoved ? { ...original, t: iso(this.times.get(original.id) + shiftMs) } : original;
  }

  pass() {
    const scales = (this.random.pick([0.5, 1, 3]) * this.scaleMs) / MINUTE_MS;
    return { minutes: this.random.pick([1, 70, 70, scales, scales]) };
  }

  pin() {
    return { every: this.random.pick([1, 2, 3]) };
  }

  flushSome() {
    return this.pin();
  }

  deleteAndUndo() {
    const { random, setting } = this;
    const types = random.list(0, 3, () => random.pick([setting.hasTies ? 'flush' : 'send', 'flush', 'restart']));
    return { ...this.pin(), meanwhile: types.map((type) => ({ type, ...this[type]?.() })) };
  }

  upload() {
    const { random } = this;
    const datesOf = () =>
      new Set([...(random.chance(80) ? ['2020-01-01'] : []), ...random.list(1, 3, () => iso(this.someTime()))]);
    const pricesOf = (k) => [...datesOf()].map((starts) => ({ k, starts, price: random.pick([0.5, 1, 2, 3]) }));
    return { table: 'prices', rows: Object.keys(ANCHORS).flatMap(pricesOf).reverse() };
  }

  /** Each event is sent at its own time. Nothing is flushed, so nothing may be revised. */
  punctual() {
    const { random, setting } = this;
    const timeOf = ({ t }) => readTime(t, setting.writtenIn ?? setting.zone) ?? 0;
    const events = random.list(3, 8, () => this.send().events).flat();
    const steps = events
      .toSorted((one, other) => timeOf(one) - timeOf(other))
      .flatMap((event) => [
        { type: 'wait', until: iso(timeOf(event)) },
        { type: 'send', events: [event] },
        ...(random.chance(10) ? [{ type: 'restart' }] : []),
      ]);
    const until = iso(setting.momentMs + random.pick([1, 3]) * SPREAD * this.scaleMs);
    return [...steps, { type: 'wait', until }, { type: 'checkPunctual' }];
  }
}

/** Of four seeds, one has events in order and on time, one lateness, one retractions too, and one edits too. */
export function scenarioOf(seed: number) {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  const weights = [undefined, LATENESS, RETRACTIONS, EDITS][seed % 4];
  const [zone, scale] = [random.pick(ZONES), random.pick(Object.keys(SCALES))];
  const momentMs = readTime(random.maybe(75, CLOCK_CHANGES[zone]) ?? random.pick(MONTH_ENDS), zone);
  const setting = {
    zone,
    scale,
    momentMs,
    writtenIn: random.maybe(25, ZONES),
    marks: random.maybe(20, ['end']),
    hasTies: random.chance(50),
    isPunctual: !weights,
    keepsEvents: weights === RETRACTIONS || weights === EDITS,
    /** In lengths of the scale after the moment. The clock may start among the events, or among the filled periods. */
    start: weights
      ? random.pick([weights === LATENESS ? 0 : SPREAD + 1, SPREAD + 1, SPREAD + 1, 4 * SPREAD])
      : -SPREAD - 2,
  };
  const definitions = new Definitions(random, setting);
  const steps = new TimeSteps(random, definitions, setting);
  const opening = {
    startMs: momentMs + setting.start * lengthMs(scale),
    settings: settingsOf(random),
    // The model knows its topology only as a whole.
    fixedLists: ['kpis', 'levels'],
    definition: definitions.current,
    tables: { prices: steps.upload().rows },
  };
  const played = weights
    ? random.list(10, 24, () => steps.next(random.weighted({ ...weights, ...ACTIONS })))
    : steps.punctual();
  return JSON.parse(JSON.stringify({ ...opening, steps: [...played, steps.next('check')] }));
}
