import { FICKLE_FILTER } from '../definitions';

import { Aggregate } from './aggregate';
import { Rejected, amountOf } from './measures';
import { Script } from './script';
import { SeenIds } from './seen-ids';
import { Window } from './window';

const HOLDERS = { aggregate: Aggregate, window: Window, script: Script };

/** One function of a stream. It outlasts edits. */
export class Step {
  readonly counts = { in: 0, passed: 0, filtered: 0, duplicate: 0, rejected: 0, released: 0, deleted: 0, replaced: 0 };
  readonly holder;
  name: string;
  settings;
  upstream;
  /** For `deduplicate`. */
  memory: SeenIds | undefined;

  constructor(
    readonly world,
    readonly stream,
    readonly uid: number,
    readonly kind: string
  ) {
    this.holder = HOLDERS[kind] && new HOLDERS[kind](this);
  }

  define(name: string, settings, upstream) {
    const [before, after] = [this.settings, settings].map(
      (each) => each?.groupBy ?? each?.partitionBy ?? each?.by ?? []
    );
    const holds = this.holder?.sessions.length ?? this.memory?.count();
    this.world.note(
      holds > 0 && before.length > 1 && String(before) === String(after.toReversed()) && 'a key is reordered'
    );
    if (this.kind === 'deduplicate' && !this.hasIdsOf(settings)) {
      this.memory = new SeenIds(this);
    }
    Object.assign(this, { name, settings, upstream });
  }

  hasIdsOf({ by }) {
    return String(this.settings?.by.toSorted()) === String(by.toSorted());
  }

  get index() {
    return this.stream.steps.indexOf(this);
  }

  get isLast() {
    return this.stream.steps.at(-1) === this;
  }

  get isStateful() {
    return Boolean(this.holder ?? this.memory);
  }

  /** A window that is not last passes on the events that it was given. */
  get makesResults() {
    return Boolean(this.holder) && (this.kind !== 'window' || this.isLast);
  }

  /** The field that it writes. */
  get sets() {
    return { map: 'v', lookup: 'plan' }[this.kind];
  }

  emit(item) {
    this.stream.setOut(item, this.stream.steps.slice(0, this.index + 1));
  }

  endBatchDownstream() {
    this.stream.endBatch(this.index + 1);
  }

  /** Takes back what it counted of an event that will come again. */
  uncount(outcome: string) {
    this.counts.in -= 1;
    this.counts[outcome] -= 1;
  }

  /** A revision may be bound to the `settings` of another time. */
  take(item, settings = this.settings) {
    return this.holder ? this.holder.take(item) : this[this.kind](item, settings);
  }

  filter({ data: { k = null, meta } }, condition: string) {
    return k === null || k === 'c' || (condition === FICKLE_FILTER && meta?.count % 3 === 0) ? 'filtered' : 'passed';
  }

  require({ data: { k = null } }) {
    if (k === null || k === 'd') {
      throw new Rejected();
    }
    return 'passed';
  }

  map(item) {
    const amount = amountOf(item.data);
    item.data = { ...item.data, v: amount && amount * 2 };
    item.part &&= { ...item.part, doublings: item.part.doublings + 1 };
    return 'passed';
  }

  /** A revision gets the row that an earlier one found. */
  lookup(item, { optional }) {
    const { table } = this.world;
    const rows = item.revision && this.upstream.isRevisable ? item.whole.rows : new Map();
    const earlier = rows.get(this)?.k === (item.data.k ?? null) ? rows.get(this) : undefined;
    const row = earlier ? earlier.row : table?.find(({ k }) => k === item.data.k);
    if (!earlier && (!table || (!row && !optional))) {
      throw new Rejected();
    }
    this.world.note(earlier?.row && !table.includes(row) && 'a revision keeps its row of an earlier table');
    rows.set(this, { k: item.data.k ?? null, row });
    item.data = { ...item.data, ...(row && { plan: row.plan }) };
    return 'passed';
  }

  deduplicate(item) {
    // A revision is no copy of the one before it.
    if (item.revision && this.upstream.isRevisable && item.whole.pins.has(this)) {
      return 'passed';
    }
    const id = this.memory.idOf(item.data, item.time);
    if (id === undefined) {
      throw new Rejected();
    }
    return this.memory.admit(id, item) ? 'passed' : 'duplicate';
  }
}
