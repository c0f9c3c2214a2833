import {
  LEAF_KEYS,
  OPTIONAL_VALUES,
  SETTINGS,
  closeRules,
  identity,
  kindOf,
  randomBranch,
  randomFunction,
  randomKpi,
  randomTopology,
  randomValue,
  waits,
} from './definitions';
import type { Random } from './random';

/** Every list of parts in a draft, with the part that has it. */
function listsOf(draft) {
  const functions = draft.streams.flatMap((stream) => stream.functions);
  const lists = (kind: string, owners, partsOf) => owners.map((owner) => ({ kind, owner, parts: partsOf(owner) }));
  return [
    ...lists('stream', [draft], ({ streams }) => streams),
    ...lists('topology', [draft], ({ topologies }) => topologies),
    ...lists('function', draft.streams, (stream) => stream.functions),
    ...lists('value', functions, ({ aggregate }) => aggregate?.values ?? []),
    ...lists('level', draft.topologies, ({ levels }) => levels),
    ...lists('kpi', draft.topologies, ({ kpis }) => kpis),
  ];
}

/** Makes one change to a draft. It may lose something, or open sessions may block it. */
class Editor {
  constructor(
    private readonly draft,
    private readonly random: Random,
    /** Those of removed streams and functions. */
    private readonly freedNames: string[]
  ) {}

  /** One part, with its siblings. Later functions read the value `v`, so that one stays as it is. */
  private pick(kind: string, isWanted = (_part) => true) {
    const all = listsOf(this.draft)
      .filter((list) => list.kind === kind)
      .flatMap(({ parts }) => parts.map((part) => ({ part, siblings: parts })));
    return this.random.pick(all.filter(({ part }) => part.name !== 'v' && isWanted(part))) ?? {};
  }

  private add(siblings, part, name = this.random.maybe(50, this.freedNames)) {
    part.name = name && siblings.every((other) => other.name !== name) ? name : part.name;
    // A branch follows its source, and the values begin with `v`.
    siblings.splice(kindOf(part) ? this.random.below(siblings.length + 1) : siblings.length, 0, part);
  }

  private newPart(kind: string) {
    const { random, draft } = this;
    return {
      stream: () => randomBranch(random, random.pick(draft.streams)),
      function: () => randomFunction(random),
      value: () => randomValue(random, random.pick(OPTIONAL_VALUES)),
      topology: () => randomTopology(random, random.pick(draft.streams)),
      kpi: () => randomKpi(random, 'min'),
    }[kind]?.();
  }

  rename() {
    const { random } = this;
    const kind = random.weighted({ stream: 2, function: 3, value: 3, topology: 2, level: 1, kpi: 1 });
    const { part, siblings } = this.pick(kind, ({ isRestored }) => !isRestored);
    if (!part) {
      return;
    }
    const way = random.weighted({ plain: 2, changed: 1, succeeded: 1 });
    const former = part.name;
    Object.assign(part, { name: identity(random, kind).name, renamedFrom: way === 'plain' ? undefined : former });
    if (way === 'changed') {
      this.changeWithin(kind, part);
    } else if (way === 'succeeded' && kind !== 'level' && !part.sharesName) {
      // Handing a value's name on again can end in a swap, whose refusal the model does not predict.
      part.sharesName = kind === 'value';
      this.add(siblings, { ...this.newPart(kind), sharesName: part.sharesName }, former);
    }
  }

  /** Those that are equal pair up in order. */
  renameSiblings() {
    const kind = this.random.weighted({ function: 4, value: 1, level: 1, kpi: 1 });
    const { siblings = [] } = this.pick(kind);
    for (const part of siblings.filter(({ name, isRestored }) => name !== 'v' && !isRestored)) {
      Object.assign(part, { name: identity(this.random, kind).name, renamedFrom: undefined });
    }
  }

  swapNames() {
    const isFresh = ({ renamedFrom }) => !renamedFrom;
    const { part, siblings = [] } = this.pick(this.random.pick(['stream', 'function']), isFresh);
    const other = siblings.find((each) => each !== part && isFresh(each));
    if (other) {
      Object.assign(part, { name: other.name, renamedFrom: part.name });
      Object.assign(other, { name: part.renamedFrom, renamedFrom: other.name });
    }
  }

  private changeWithin(kind: string, part) {
    if (kind === 'stream') {
      this.add(part.functions, this.newPart('function'));
    } else if (kind === 'function') {
      this.change(part);
    } else if (kind === 'topology') {
      this.add(part.kpis, this.newPart('kpi'), '');
    } else if (kind === 'kpi' && part.op !== 'sum') {
      part.op = part.op === 'min' ? 'max' : 'min';
    }
  }

  reorder() {
    const functions = this.draft.streams.flatMap((stream) => stream.functions.map((each) => each[kindOf(each)]));
    for (const settings of [...functions, ...this.draft.topologies.map(({ levels }) => levels[0])]) {
      (settings.groupBy ?? settings.partitionBy ?? settings.by ?? settings.key)?.reverse();
    }
  }

  change(part = this.pick('function').part) {
    const { random } = this;
    if (part?.aggregate) {
      const { values } = part.aggregate;
      const all = { ...SETTINGS.aggregate(random), values };
      Object.assign(part.aggregate, random.pick([{ close: closeRules(random) }, waits(random), all]));
    } else if (part) {
      part[kindOf(part)] = SETTINGS[kindOf(part)](random);
    }
  }

  addFunction() {
    this.add(this.random.pick(this.draft.streams).functions, this.newPart('function'));
  }

  removeFunction() {
    const { part, siblings } = this.pick('function');
    this.freedNames.push(...(siblings?.splice(siblings.indexOf(part), 1) ?? []).map(({ name }) => name));
  }

  addValue() {
    this.pick('function', ({ aggregate }) => aggregate).part?.aggregate.values.push(this.newPart('value'));
  }

  removeValue() {
    const { part, siblings } = this.pick('value', ({ sharesName }) => !sharesName);
    siblings?.splice(siblings.indexOf(part), 1);
  }

  addStream() {
    this.add(this.draft.streams, this.newPart('stream'));
  }

  removeStream() {
    const { draft } = this;
    const { part } = this.pick('stream', ({ uid, from }) => from && draft.streams.every((each) => each.from !== uid));
    draft.streams = draft.streams.filter((each) => each !== part);
    draft.topologies = draft.topologies.filter(({ stream }) => stream !== part?.uid);
    this.freedNames.push(...(part ? [part.name] : []));
  }

  addTopology() {
    this.add(this.draft.topologies, this.newPart('topology'));
  }

  removeTopology() {
    this.draft.topologies.splice(this.random.below(this.draft.topologies.length), 1);
  }

  changeLeafKey() {
    const { part } = this.pick('topology');
    Object.assign(part?.levels[0] ?? {}, { key: this.random.pick(LEAF_KEYS) });
  }
}

const WEIGHTS = {
  rename: 11,
  renameSiblings: 4,
  swapNames: 1,
  reorder: 2,
  change: 6,
  addFunction: 3,
  removeFunction: 3,
  addValue: 3,
  removeValue: 2,
  addStream: 1,
  removeStream: 2,
  addTopology: 1,
  removeTopology: 1,
  changeLeafKey: 2,
};

/** A copy with one change. */
export function edited(draft, random: Random, freedNames: string[]) {
  const copy = structuredClone(draft);
  // The draft may lack the kind of part that was to be changed.
  while (JSON.stringify(copy) === JSON.stringify(draft)) {
    new Editor(copy, random, freedNames)[random.weighted(WEIGHTS)]();
  }
  return copy;
}

/**
 * An earlier draft as a rollback brings it back: the parts that have been removed since are new ones. Undefined if one
 * of those could be taken for a part that goes, under another name.
 */
export function restored(earlier, current, random: Random) {
  const copy = structuredClone(earlier);
  const lists = listsOf(current);
  const lacks = (parts, { uid }) => parts.every((part) => part.uid !== uid);
  const returning = [];
  for (const { kind, owner, parts } of listsOf(copy)) {
    const now = lists.find((list) => list.kind === kind && list.owner.uid === owner.uid)?.parts ?? [];
    if (parts.some((part) => lacks(now, part)) && now.some((part) => lacks(parts, part))) {
      return undefined;
    }
    returning.push(...parts.filter((part) => lacks(now, part)));
  }
  for (const part of returning) {
    const uid = random.below(1e9);
    for (const other of listsOf(copy).flatMap(({ parts }) => parts)) {
      ['from', 'stream', 'field'].filter((key) => other[key] === part.uid).forEach((key) => (other[key] = uid));
    }
    Object.assign(part, { uid, isRestored: true });
  }
  return copy;
}
