import { KPI_OPERATION_NAMES, OPERATION_TRAITS } from '../../../engine/model/definition/operations';
import type { Random } from '../random';

/** What the rows have at one point of a stream. */
export interface Shape {
  numbers: string[];
  labels: string[];
  /** The definition of the aggregate that has made them, if one has. */
  maker?;
  /** Its group no longer tells the rows of a period apart. */
  isRelabelled?: boolean;
}

export const EVENT_SHAPE: Shape = { numbers: ['v', 'v', 'w'], labels: ['k', 'k', 'u'] };

export const KEYS = ['a', 'b', 'c'];
export const ZONES = ['UTC', 'Europe/Berlin', 'America/New_York', 'Asia/Kathmandu'];

/** Thresholds are low, so that a late event often takes a result across one, and the next one back. */
export function condition(random: Random, { numbers, labels, maker }: Shape) {
  const number = random.pick(numbers);
  return random.pick([
    `${number} >= ${random.pick([1, 2, 3, 8])}`,
    `${number} < ${random.pick([3, 6, 15])}`,
    `floor(${number} ?? 0) % 3 != 2`,
    maker ? 'meta.count != 2' : 'id % 5 != 0',
    ...labels.slice(0, 1).map((label) => `${label} != "c"`),
  ]);
}

export function arithmetic(random: Random, numbers: string[]) {
  const [one, other] = [random.pick(numbers), random.pick(numbers)];
  return random.pick([
    `${random.pick([10, 49])} + 0.1 * max(${one} - 3, 0)`,
    `${one} * (${other} ?? 1)`,
    `${one} - ${other}`,
    `round(12 / (${one} - 2), 2)`,
  ]);
}

/** The results of one period tie, and their order of arrival would decide. A KPI goes by their values. */
function untied(op: string, { maker }: Shape, stand: string) {
  return maker && OPERATION_TRAITS[op].followsTime ? stand : op;
}

/** One of an aggregate's values. */
export function value(random: Random, shape: Shape) {
  const settings = operation(random, shape);
  return { ...settings, op: untied(settings.op, shape, 'min') };
}

/** An operation that gives a number. */
function operation(random: Random, shape: Shape) {
  const op = random.chance(35) ? random.pick(['sum', 'sum', 'count', 'max']) : random.pick(KPI_OPERATION_NAMES);
  const { isFieldOptional, needsWhere, needsP, takesWeight } = OPERATION_TRAITS[op];
  const fields = op === 'distinct' ? [...shape.numbers, ...shape.labels] : shape.numbers;
  return {
    op,
    field: isFieldOptional && random.chance(60) ? undefined : random.pick(fields),
    where: needsWhere || random.chance(20) ? condition(random, shape) : undefined,
    p: needsP && random.pick([0, 50, 90]),
    weight: takesWeight && random.maybe(40, shape.numbers),
  };
}

export function period(random: Random, { maker }: Shape) {
  return random.pick(
    maker ? ['hour', 'day', 'week', 'week', 'month', 'month', 'quarter', 'year'] : ['hour', '6h', 'day', 'day', 'month']
  );
}

export const TABLES = {
  plans: (random: Random) =>
    KEYS.filter((k) => k === 'a' || random.chance(80)).map((k) => ({
      k,
      rate: random.pick([0.5, 1, 2, 3]),
      plan: random.pick(['basic', 'gold']),
    })),
  tiers: (random: Random) =>
    [0, 1, 2, 3, 4, 5, 6]
      .filter((band) => band === 1 || random.chance(80))
      .map((band) => ({ band, factor: random.below(9) / 2, tier: random.pick(['low', 'middle', 'high']) })),
};

/** Makes up functions and topologies that can read what lies before them. */
export class Parts {
  /** What each function reads, and what each stream gives, by its name. */
  readonly shapes = new Map<string, Shape>();
  /** The aggregates whose groups must stay a topology's leaves. */
  readonly leafMakers = new Set<string>();
  private named = 0;

  constructor(
    private readonly random: Random,
    private readonly isCorrected: boolean
  ) {}

  name(prefix: string) {
    return `${prefix}${++this.named}`;
  }

  /** Appends one function, or two that belong together. */
  append(stream, kind: string) {
    const add = (definition) => {
      const name = this.name('f');
      this.shapes.set(name, this.shapes.get(stream.name));
      stream.functions.push({ name, ...definition });
      return stream.functions.at(-1);
    };
    this.shapes.set(stream.name, this[kind](this.shapes.get(stream.name), add));
  }

  filter(shape: Shape, add) {
    add({ filter: condition(this.random, shape) });
    return shape;
  }

  require(shape: Shape, add) {
    add({ require: condition(this.random, shape) });
    return shape;
  }

  map(shape: Shape, add) {
    const { random } = this;
    const { numbers, labels } = shape;
    const way = random.weighted({ number: 5, label: 3, overwrite: 1, relabel: labels.includes('k') ? 1 : 0 });
    if (way === 'relabel') {
      add({ map: { k: 'k == "b" ? "a" : k' } });
      return { ...shape, isRelabelled: true };
    }
    if (way === 'label') {
      const label = this.name('size');
      add({ map: { [label]: `${condition(random, shape)} ? "large" : "small"` } });
      return { ...shape, labels: [label, ...labels] };
    }
    const number = way === 'overwrite' ? random.pick(numbers) : this.name('fee');
    add({ map: { [number]: arithmetic(random, numbers) } });
    return { ...shape, numbers: [number, ...numbers] };
  }

  lookup(shape: Shape, add) {
    const { random } = this;
    const { numbers, labels, maker } = shape;
    const isPlan = labels.includes('k') && random.chance(45);
    const [table, by, number, label] = isPlan ? ['plans', 'k', 'rate', 'plan'] : ['tiers', 'band', 'factor', 'tier'];
    if (!isPlan && !numbers.includes('band')) {
      add({ map: { band: `min(floor(abs(${random.pick(numbers)})), 6)` } });
    }
    add({ lookup: { table, by, fields: [number, label], optional: random.chance(40) } });
    const isRelabelled = shape.isRelabelled || maker?.aggregate.groupBy.includes(label);
    return { ...shape, numbers: [number, ...numbers], labels: [label, ...labels], isRelabelled };
  }

  /** Copies are equal in all that is read. No two results are copies, and a revision is none either. */
  deduplicate(shape: Shape, add) {
    add({ deduplicate: { by: shape.maker ? ['meta.key'] : ['id'], within: '400d' } });
    return shape;
  }

  aggregate(shape: Shape, add, closing = { period: period(this.random, shape) }, groupBy = this.groupBy(shape)) {
    const { random } = this;
    const values = Object.fromEntries(random.list(1, 4, () => [this.name('x'), value(random, shape)]));
    if (random.chance(25)) {
      values.band = { op: 'count' };
    }
    if (random.chance(50)) {
      values[this.name('fee')] = { formula: arithmetic(random, Object.keys(values)) };
    }
    const [numbers, labels] = [Object.keys(values), groupBy.filter((field) => shape.labels.includes(field))];
    if (shape.labels.length > 0 && random.chance(25)) {
      labels.push(this.name('text'));
      values[labels.at(-1)] = {
        op: untied(random.pick(['first', 'last', 'mode']), shape, 'mode'),
        field: random.pick(shape.labels),
      };
    }
    return { numbers, labels, maker: add({ aggregate: { groupBy, ...closing, values } }) };
  }

  window(shape: Shape, add) {
    const { random } = this;
    const groupBy = this.groupBy(shape);
    const partitionBy = random.pick([groupBy, groupBy, [], ['k', 'u']]);
    add({ window: { type: 'time', size: random.pick([1, 6, 24]), unit: 'hours', partitionBy } });
    // Events cannot be taken back out of a window whose aggregate has periods of its own.
    return this.aggregate(
      shape,
      add,
      random.chance(85) || this.isCorrected ? { close: { batchEnd: true } } : undefined,
      groupBy
    );
  }

  private groupBy({ numbers, labels, maker }: Shape) {
    const { random } = this;
    const values = maker && random.chance(25) ? [random.pick(numbers)].filter((name) => /\d$/.test(name)) : [];
    return [
      ...new Set([...values, ...random.list(random.chance(85) ? 1 : 0, 2, () => random.pick(labels) ?? []).flat()]),
    ];
  }

  /** Undefined if the stream's rows would tie for a leaf, which their order of arrival would then decide. */
  topology(stream: string) {
    const { random } = this;
    const shape = this.shapes.get(stream);
    const group = shape.maker?.aggregate.groupBy ?? random.pick([['k'], ['k', 'u'], ['id']]);
    if (group.length === 0 || (shape.maker && shape.isRelabelled)) {
      return undefined;
    }
    const key = random.chance(40) ? group.slice(0, 1) : [...group];
    // A leaf that joins groups may read only the values that their states give.
    const joinsGroups = shape.maker && (key.length < group.length || random.chance(40));
    const isOwn = (name) => name in shape.maker.aggregate.values;
    const read = joinsGroups ? { numbers: shape.numbers.filter(isOwn), labels: key } : shape;
    if (!joinsGroups) {
      this.leafMakers.add(shape.maker?.name);
    }
    const parent = random.maybe(60, read.labels);
    const kpis = random.list(1, 3, () => ({ name: this.name('kpi'), ...operation(random, read) }));
    return {
      name: this.name('topology'),
      stream,
      levels: [
        { name: 'leaf', key, removeWhen: joinsGroups ? undefined : random.maybe(10, [condition(random, read)]) },
        ...(parent ? [{ name: 'parent', key: [parent] }] : []),
        { name: 'root' },
      ],
      kpis: [
        ...kpis,
        ...(random.chance(30) ? [{ name: this.name('kpi'), formula: arithmetic(random, [kpis[0].name]) }] : []),
        ...(parent && random.chance(30) ? [{ name: 'peak', over: 'parent', op: 'max', field: kpis[0].name }] : []),
      ],
    };
  }
}
