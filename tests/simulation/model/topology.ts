import { UNKNOWN, amountOf, keyOf, lacksAll, measure, Rejected, unlessRejected } from './measures';

function groupsOf(items, keyOfItem) {
  const keys = new Set(items.map(keyOfItem));
  return [...keys].map((key) => items.filter((item) => keyOfItem(item) === key));
}

const newestTimeOf = (results) => Math.max(...results.map(({ time }) => time));

/** A leaf has the time of the group with the newest event, and a group that of its last part. */
function timeOf(leaf) {
  const lastEventOf = ({ data }) => data.meta?.lastEventAt ?? '';
  const leading = leaf.reduce((best, each) => (lastEventOf(each) >= lastEventOf(best) ? each : best));
  return leaf.findLast(({ part }) => part?.group === leading.part?.group).time;
}

/** Parts of one period, or sessions of one aggregate's groups. */
const belongTogether = (one, other) =>
  one.part && other.part && one.part.of === other.part.of && one.madeIn === other.madeIn;

/** Keeps the results that its leaves are made of, and works every node out from them when it is asked. */
export class Topology {
  definition;
  source;
  private results = [];
  /** Once its results are made in another stream, even an earlier one, they no longer add to those that it holds. */
  private madeIn;
  /** The latest revision of each result of which it has rejected one. */
  private readonly lastRevisions = new Map();
  /** The results that revisions have taken away, and that older ones may have to stand in for. */
  private readonly vacated = [];

  constructor(
    private readonly world,
    readonly uid: number
  ) {}

  get isRemoved() {
    return !this.world.topologies.includes(this);
  }

  get key(): string[] {
    return this.definition.levels[0].key;
  }

  get leaves() {
    return groupsOf(this.results, ({ data }) => keyOf(this.key, data));
  }

  define(definition, source) {
    this.results = this.definition ? this.keptUnder(definition.levels[0].key) : [];
    Object.assign(this, { definition, source });
    const stream = this.maker?.stream ?? source;
    this.madeIn = this.madeIn?.stream === stream ? this.madeIn : { stream };
    return this;
  }

  /** The last aggregator before it. */
  private get maker() {
    return this.source.line.flatMap(({ steps }) => steps).findLast(({ holder }) => holder);
  }

  /** Whether this aggregate feeds it, with groups finer than a leaf. */
  isCoarserThan(step) {
    return (
      step?.kind === 'aggregate' &&
      step === this.maker &&
      step.settings.groupBy.some((field) => !this.key.includes(field))
    );
  }

  /** A mended result cannot be added to other groups, and must not take their place. */
  private oustsGroups({ data, time, madeIn }, leaf) {
    const [{ part }] = leaf;
    const isOtherGroup = (held) => held.part.group !== keyOf(Object.keys(JSON.parse(held.part.group)), data);
    const isCurrent = part && leaf[0].madeIn === madeIn && (!part.isPeriod || part.of === time);
    return isCurrent && this.isCoarserThan(this.maker) && leaf.some(isOtherGroup);
  }

  private leafOf(data) {
    return this.results.filter((held) => keyOf(this.key, held.data) === keyOf(this.key, data));
  }

  /** A revision first takes the one before it away. One that is re-sent after a later one does nothing. */
  take(item) {
    const { whole, data, replaces } = item;
    if (!whole || !this.source.output.isRevisable) {
      return this.file({ ...item, whole: undefined });
    }
    const { revision, withdrawn } = data.meta;
    const earlier = this.results.find((held) => held.whole === whole);
    if (!replaces && (earlier?.data.meta.revision >= revision || this.lastRevisions.get(whole) > revision)) {
      return;
    }
    this.results = this.results.filter((held) => held !== earlier);
    this.world.note(earlier && `a revision ${withdrawn ? 'empties' : 'replaces'} a leaf`);
    let isRejected = true;
    try {
      if (!withdrawn) {
        this.file(item);
      }
      isRejected = false;
    } finally {
      if (isRejected || this.lastRevisions.has(whole)) {
        this.lastRevisions.set(whole, Math.max(revision, this.lastRevisions.get(whole) ?? 0));
      }
      this.vacated.push(...(earlier && this.leavesVacancy(earlier) ? [earlier.data] : []));
    }
  }

  /** Whether a result that its leaf has passed over may be the one to hold now. */
  private leavesVacancy(gone) {
    const leaf = this.leafOf(gone.data);
    if (leaf.length === 0 || !belongTogether(leaf[0], gone)) {
      return leaf.length === 0 || timeOf(leaf) < gone.time;
    }
    return !gone.part.isPeriod && !leaf.some(({ part, time }) => part.group === gone.part.group && time >= gone.time);
  }

  /** A vacant leaf gets what a new topology would make of the stream's results, if that is newer or more. */
  refill() {
    const lacksStates = this.isCoarserThan(this.maker) && this.maker.holder.periodMs === Infinity;
    for (const vacant of this.vacated.splice(0).filter(() => !lacksStates)) {
      const world = { nowMs: this.world.nowMs, note: () => undefined };
      const fresh = Object.assign(new Topology(world, this.uid), {
        definition: this.definition,
        source: this.source,
        madeIn: this.madeIn,
      });
      for (const stored of this.source.currentResults) {
        if (keyOf(this.key, stored.data) === keyOf(this.key, vacant)) {
          const time = Math.min(stored.time, stored.storedAtMs);
          unlessRejected(() => fresh.file({ ...stored, time, part: stored.part?.isPeriod && stored.part }));
        }
      }
      const leaf = this.leafOf(vacant);
      const others = this.results.filter((held) => !leaf.includes(held));
      const found = fresh.results.filter(({ whole }) => !whole || others.every((held) => held.whole !== whole));
      if (found.length > 0 && (leaf.length === 0 || timeOf(found) >= timeOf(leaf))) {
        this.results = [...others, ...found];
        this.world.note('a leaf is refilled');
      }
    }
  }

  private file({ data, time: eventTime, part, names, whole }) {
    const { nowMs } = this.world;
    if (lacksAll(this.key, data)) {
      throw new Rejected();
    }
    const result = { data, time: Math.min(eventTime, nowMs), part, names, whole, madeIn: this.madeIn };
    const leaf = this.leafOf(data);
    if (!part && leaf.length > 0 && this.oustsGroups({ ...result, time: eventTime }, leaf)) {
      throw new Rejected();
    }
    const joins = leaf.length > 0 && belongTogether(leaf[0], result);
    const rivals = joins ? leaf.filter((held) => !part.isPeriod && held.part.group === part.group) : leaf;
    const heldTime = rivals.length > 0 ? timeOf(rivals) : -Infinity;
    // A time that lies ahead was taken from a wrong clock.
    if (result.time < heldTime && heldTime <= nowMs) {
      return;
    }
    amountOf(data);
    this.world.note(joins && leaf.some((held) => held.part.group !== part.group) && 'a leaf combines finer groups');
    this.world.note('a leaf takes a result');
    this.results = [...this.results.filter((held) => !rivals.includes(held)), result];
  }

  /** The results that would share each leaf under another key. */
  private rivalsUnder(key: string[]) {
    const keyed = this.results.filter(({ data }) => !lacksAll(key, data));
    return groupsOf(keyed, ({ data }) => keyOf(key, data));
  }

  /** Of those that come to share a key, the newest stays, with all that belongs to it. */
  private keptUnder(key: string[]) {
    return this.rivalsUnder(key).flatMap((rivals) => {
      const newest = rivals.findLast(({ time }) => time === newestTimeOf(rivals));
      return rivals.filter((result) => result === newest || belongTogether(result, newest));
    });
  }

  /** The manual does not say which of two equally new results stays. */
  hasTieUnder(key: string[]) {
    const kept = this.keptUnder(key);
    return this.rivalsUnder(key).some((rivals) =>
      rivals.some((each) => each.time === newestTimeOf(rivals) && !kept.includes(each))
    );
  }

  /** How many leaves there would be under another key, and how many of today's would lose something. */
  leavesUnder(key: string[]) {
    const kept = this.keptUnder(key);
    return {
      kept: this.rivalsUnder(key).length,
      lost: this.leaves.filter((leaf) => leaf.some((result) => !kept.includes(result))).length,
    };
  }

  /** `field` is `v`, or the `uid` of another of an aggregate's values. */
  private kpiOf({ op, field }, leaves) {
    const nameIn = ({ names }) => (field === 'v' ? field : names?.values.find(({ uid }) => uid === field)?.name);
    const amountsIn = (leaf) => leaf.flatMap((result) => result.data[nameIn(result)] ?? []);
    // An edit has changed the meaning: it added or removed a map between the parts of a leaf, or took the value away.
    const isMixed = leaves.some((leaf) => new Set(leaf.map(({ part }) => part?.doublings)).size > 1);
    const isGiven = field === 'v' || this.source.output.feeder?.settings.values?.some(({ uid }) => uid === field);
    // A count is null only where it was added to an open session, and then so is that of the whole leaf.
    const isWhole = (leaf) => field === 'v' || amountsIn(leaf).length === leaf.length;
    const amounts = leaves.filter(isWhole).flatMap((leaf) => measure('sum', amountsIn(leaf)) ?? []);
    return isMixed || !isGiven || !leaves.flat().every(nameIn) ? UNKNOWN : measure(op, amounts);
  }

  private nodeOf(leaves) {
    const kpis = this.definition.kpis.map((kpi) => [kpi.name, this.kpiOf(kpi, leaves)]);
    return { leaves: leaves.length, kpis: Object.fromEntries(kpis) };
  }

  snapshot() {
    const { name, levels } = this.definition;
    const nodesOn = ({ key }) => {
      const idOf = ([{ data }]) => {
        const parts = key.map((field) => String(data[field] ?? ''));
        return parts.length > 1 ? JSON.stringify(parts) : parts[0];
      };
      const nodes = key ? groupsOf(this.leaves, idOf).map((leaves) => [idOf(leaves[0]), leaves]) : [['', this.leaves]];
      return Object.fromEntries(nodes.map(([id, leaves]) => [id, this.nodeOf(leaves)]));
    };
    return { name, nodes: Object.fromEntries(levels.map((level) => [level.name, nodesOn(level)])) };
  }
}
