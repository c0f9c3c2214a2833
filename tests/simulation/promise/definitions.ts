import type { Random } from '../random';

import { EVENT_SHAPE, Parts, ZONES, arithmetic, condition, period, value } from './parts';

export const SOLUTION = 'promise';
export const MAIN = 'events';

/** What a value's name ends in once it has been renamed. */
export const RENAMED = '_renamed';

const BETWEEN_AGGREGATES = { filter: 3, require: 2, map: 4, lookup: 3, deduplicate: 1 };

const EDITS = {
  changeValue: 4,
  toggleValue: 2,
  toggleGroupField: 3,
  changePeriod: 2,
  changeZone: 1,
  changeCondition: 2,
  addFilter: 1,
  removeFilter: 1,
  addBranch: 1,
  addTopology: 2,
};

/** A copy of a solution, as a user would write it who has renamed these values. */
export function written(parts, renamed: Set<string>) {
  const text = JSON.stringify({ name: SOLUTION, ...parts });
  const sayingSo = (key: string, part) =>
    key.endsWith(RENAMED) && part.op ? { ...part, renamedFrom: key.replace(RENAMED, '') } : part;
  return JSON.parse(
    text.replace(/\bx\d+\b/g, (name) => (renamed.has(name) ? name + RENAMED : name)),
    sayingSo
  );
}

/** A random solution of the kind that the promise covers, and edits of it. */
export class Definitions {
  private readonly parts: Parts;
  private readonly streams = [];
  private readonly topologies = [];
  /** The group field that an edit has given an aggregate, by its name. */
  private readonly addedFields = new Map();
  private readonly renamed = new Set();

  constructor(
    private readonly random: Random,
    keepsEvents: boolean
  ) {
    this.parts = new Parts(random, keepsEvents);
    const time = { field: 't', zone: random.pick(ZONES) };
    const main = { name: MAIN, time, keepEvents: keepsEvents ? '4000d' : undefined, functions: [] };
    this.streams.push(main);
    this.parts.shapes.set(MAIN, EVENT_SHAPE);
    if (random.chance(40)) {
      this.parts.append(main, 'deduplicate');
    }
    const aggregates = random.pick([0, 1, 1, 1, 2, 2, 3]);
    this.fill(main, aggregates);
    random.list(aggregates === 0 ? 1 : 0, 3, () => this.addBranch());
    random.list(0, 2, () => this.addTopology());
  }

  get current() {
    return written({ streams: this.streams, topologies: this.topologies }, this.renamed);
  }

  /** Makes one change, and says of which kind. */
  edit() {
    const before = JSON.stringify(this.current);
    for (;;) {
      const kind = this.random.weighted(EDITS);
      this[kind]();
      if (JSON.stringify(this.current) !== before) {
        return kind;
      }
    }
  }

  private fill(stream, aggregates: number) {
    const { random, parts } = this;
    const addOthers = () => random.list(0, 2, () => parts.append(stream, random.weighted(BETWEEN_AGGREGATES)));
    for (let count = 0; count < aggregates; count += 1) {
      addOthers();
      // A window takes a revision as one more event, so it stands only before the first aggregate.
      parts.append(stream, !parts.shapes.get(stream.name).maker && random.chance(20) ? 'window' : 'aggregate');
    }
    addOthers();
  }

  private addBranch() {
    const { random, parts } = this;
    const from = random.pick(this.streams).name;
    const shape = parts.shapes.get(from);
    // By the time of its last event, a result can move to another period with each revision.
    const field = shape.maker && random.maybe(12, ['meta.lastEventAt', 'meta.firstEventAt']);
    const stream = { name: parts.name('branch'), from, time: { field, zone: random.pick(ZONES) }, functions: [] };
    this.streams.push(stream);
    parts.shapes.set(stream.name, shape);
    this.fill(stream, random.pick(shape.maker && !field ? [0, 1, 1, 2] : [1, 1, 2]));
  }

  private addTopology() {
    this.topologies.push(...[this.parts.topology(this.random.pick(this.streams).name) ?? []].flat());
  }

  /** A function of this kind, with what it reads and the list that it is in. */
  private pick(kind: string) {
    const all = this.streams.flatMap(({ functions }) => functions.map((part) => ({ part, functions })));
    const found = this.random.pick(all.filter(({ part }) => kind in part));
    return found ? { ...found, shape: this.parts.shapes.get(found.part.name) } : {};
  }

  private changeValue() {
    const { part, shape } = this.pick('aggregate');
    const { values } = part.aggregate;
    const names = Object.keys(values);
    const name = this.random.pick(names.filter((each) => /^(x|fee)/.test(each)));
    values[name] = values[name].formula
      ? { formula: arithmetic(this.random, names.slice(0, 1)) }
      : value(this.random, shape);
  }

  private toggleValue() {
    const { part, shape } = this.pick('aggregate');
    const { added, ...values } = part.aggregate.values;
    part.aggregate.values = added ? values : { ...values, added: value(this.random, shape) };
  }

  /** All that reads it follows. It is no value that a later function sets or groups by, so nothing needs recomputing. */
  renameValue() {
    const functions = this.streams.flatMap((stream) => stream.functions);
    const taken = functions.flatMap(({ aggregate, map = {} }) => aggregate?.groupBy ?? Object.keys(map));
    const names = Object.keys(this.pick('aggregate').part.aggregate.values);
    this.renamed.add(this.random.pick(names.filter((name) => name.startsWith('x') && !taken.includes(name))));
  }

  private toggleGroupField() {
    const { part, shape } = this.pick('aggregate');
    const { groupBy } = part.aggregate;
    const added = this.addedFields.get(part.name);
    const field = this.random.pick(shape.labels.filter((label) => !groupBy.includes(label)));
    if (!this.parts.leafMakers.has(part.name) && (added ?? field)) {
      part.aggregate.groupBy = added ? groupBy.filter((each) => each !== added) : [...groupBy, field];
      this.addedFields.set(part.name, added ? undefined : field);
    }
  }

  private changePeriod() {
    const { part, shape } = this.pick('aggregate');
    part.aggregate.period &&= period(this.random, shape);
  }

  private changeZone() {
    this.random.pick(this.streams).time.zone = this.random.pick(ZONES);
  }

  private changeCondition() {
    const kind = this.random.pick(['filter', 'require']);
    const { part, shape } = this.pick(kind);
    Object.assign(part ?? {}, part && { [kind]: condition(this.random, shape) });
  }

  private addFilter() {
    const { part, functions, shape } = this.pick('aggregate');
    const name = this.parts.name('f');
    this.parts.shapes.set(name, shape);
    functions.splice(functions.indexOf(part), 0, { name, filter: condition(this.random, shape) });
  }

  private removeFilter() {
    const { part, functions } = this.pick('filter');
    functions?.splice(functions.indexOf(part), 1);
  }
}
