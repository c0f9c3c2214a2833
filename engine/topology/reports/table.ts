import { withRoom } from '../../state/growth';
import { detach } from '../../values/grouping';
import type { Sliced } from '../sliced';

import { FurtherGroups } from './further-groups';
import { KeySlots, NO_SLOT } from './key-slots';
import { type Report, groupIdOf } from './report';
import { ResultIndex } from './result-index';
import { NO_REPORT, ReportStore } from './store';

const enum Mark {
  unsaved = 1,
  unsettled = 2,
  /** No pass has been given the leading report. */
  unseen = 4,
}

/** The keys that changed, as they were at one moment. */
export interface ReportChanges {
  slots: Int32Array;
  /** The leading report of each, or NO_REPORT. */
  ids: Int32Array;
  /** By slot, all the reports of a key that has several. */
  groups: ReadonlyMap<number, readonly Report[]>;
}

/** What a commit has yet to store. */
export interface Unsaved {
  slots: number[];
  removedKeys: string[];
  /** By key, the ids of its further groups. */
  groups: Map<string, Set<string>>;
}

/**
 * The reports of the leaves, of one level with a stream, or of the back ends. They are all that a topology stores. A key
 * that several groups feed has a report for each, of which one leads.
 *
 * A slot or a report that a pass was given stays readable until a later pass has been given what replaces it.
 */
export class ReportTable {
  readonly slots: KeySlots;
  readonly further = new FurtherGroups();
  readonly results = new ResultIndex();
  store = new ReportStore();
  keyCount = 0;
  private leading = new Int32Array(0);
  private marks = new Int32Array(0);
  private unsaved = nothingUnsaved();
  private unsettled: number[] = [];
  /** Replaced reports that the rollup may still hold. Those that it is letting go of come first. */
  private retired: number[] = [];

  /** The name has no slash. */
  constructor(
    readonly name: string,
    keyFields: readonly string[]
  ) {
    this.slots = new KeySlots(keyFields);
  }

  get size(): number {
    return this.keyCount + this.further.size;
  }

  get bytes(): number {
    const listed = this.slots.end + this.unsaved.slots.length + this.unsettled.length + this.retired.length;
    return this.slots.bytes + this.store.bytes + this.further.bytes + this.results.bytes + 8 * listed;
  }

  get unsettledCount(): number {
    return this.unsettled.length;
  }

  /** The leading report. */
  idAt(slot: number): number {
    return slot === NO_SLOT ? NO_REPORT : (this.leading[slot] ?? NO_REPORT);
  }

  /** The leading report. */
  get(key: string): Report | undefined {
    const id = this.idAt(this.slots.findText(key));
    return id === NO_REPORT ? undefined : this.store.get(id);
  }

  *all(): Generator<[string, Report]> {
    for (let slot = 0; slot < this.slots.end; slot++) {
      if (this.idAt(slot) !== NO_REPORT) {
        yield [this.slots.keyOf(slot), this.store.get(this.idAt(slot))];
      }
    }
  }

  /** The leading report comes first. */
  reportsOf(key: string): Report[] {
    const report = this.get(key);
    return report ? [report, ...(this.further.of(key)?.values() ?? [])] : [];
  }

  /** Takes the place of all the key's reports. */
  set(key: string, report: Report | undefined): void {
    this.further.of(key)?.forEach((_, group) => this.setFurther(key, group, undefined));
    this.setLeading(key, report);
  }

  setLeading(key: string, report: Report | undefined): void {
    const slot = this.slots.findText(key);
    if (report) {
      this.put(slot === NO_SLOT ? this.slots.add(this.slots.scratch, 0) : slot, this.store.add(report), key);
    } else if (this.idAt(slot) !== NO_REPORT) {
      this.put(slot, NO_REPORT);
      this.unsaved.removedKeys.push(key);
    }
  }

  /** Makes a report of the store the leading one. `key` is the slot's, if it is at hand. */
  put(slot: number, id: number, key?: string): void {
    const former = this.idAt(slot);
    this.leading = withRoom(this.leading, slot + 1);
    this.marks = withRoom(this.marks, slot + 1);
    this.results.delete(this.store.originOf(former)?.revision);
    const revision = this.store.originOf(id)?.revision;
    if (revision) {
      this.results.add(revision, key === undefined ? this.slots.keyOf(slot) : detach(key));
    }
    if (former !== NO_REPORT && (this.marks[slot] as number) & Mark.unseen) {
      this.store.delete(former);
    } else if (former !== NO_REPORT) {
      this.retired.push(former);
    }
    this.leading[slot] = id;
    this.keyCount += Number(id !== NO_REPORT) - Number(former !== NO_REPORT);
    this.mark(slot, Mark.unsaved | Mark.unsettled | Mark.unseen);
  }

  setFurther(key: string, group: string, report: Report | undefined): void {
    const kept = detach(key);
    const slot = this.slots.findText(kept);
    this.results.delete(this.further.of(kept)?.get(group)?.revision);
    this.results.add(report?.revision, kept);
    this.further.set(kept, group, report);
    this.unsaved.groups.set(kept, (this.unsaved.groups.get(kept) ?? new Set<string>()).add(group));
    if (slot !== NO_SLOT) {
      this.mark(slot, Mark.unsettled);
    }
  }

  /** Replaces each report for which `change` gives another. */
  rewrite(change: (report: Report) => Report): void {
    for (const [key, leading] of this.all()) {
      [leading, ...(this.further.of(key)?.values() ?? [])].forEach((report) => {
        const changed = change(report);
        if (changed !== report && report === leading) {
          this.setLeading(key, changed);
        } else if (changed !== report) {
          this.setFurther(key, groupIdOf(report), changed);
        }
      });
    }
  }

  takeUnsaved(): Unsaved {
    const { unsaved, marks } = this;
    this.unsaved = nothingUnsaved();
    unsaved.slots.forEach((slot) => (marks[slot] = (marks[slot] as number) & ~Mark.unsaved));
    return unsaved;
  }

  /** `release` follows once the rollup holds these in place of what it had. */
  takeUnsettled(): ReportChanges & { release(): Sliced } {
    const { marks, leading, further } = this;
    const slots = new Int32Array(this.unsettled);
    const ids = new Int32Array(slots.length);
    const groups = new Map<number, Report[]>();
    this.unsettled = [];
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at] as number;
      ids[at] = leading[slot] as number;
      marks[slot] = (marks[slot] as number) & Mark.unsaved;
      if (further.size > 0 && further.of(this.slots.keyOf(slot))) {
        groups.set(slot, this.reportsOf(this.slots.keyOf(slot)));
      }
    }
    const retiredCount = this.retired.length;
    return { slots, ids, groups, release: () => this.release(slots, retiredCount) };
  }

  /** Takes a copy of the table that this one replaces, whose rollup may still be read. */
  adopt(previous: ReportTable): void {
    const { index, scratch } = previous.slots;
    this.store = previous.store.copy();
    previous.retired.forEach((id) => this.store.delete(id));
    const unsavedSlots: number[] = [];
    for (let former = 0; former < previous.slots.end; former++) {
      if (previous.idAt(former) !== NO_REPORT) {
        const handle = previous.slots.handleOf(former);
        scratch.setWords(index.words, index.startOf(handle), index.endOf(handle));
        const slot = this.slots.add(scratch, 0);
        this.put(slot, previous.idAt(former));
        if ((previous.marks[former] as number) & Mark.unsaved) {
          unsavedSlots.push(slot);
        }
      }
    }
    for (const [key, group, report] of previous.further.entries()) {
      this.further.set(key, group, report);
      this.results.add(report.revision, key);
    }
    this.takeUnsaved();
    this.unsaved = { ...previous.unsaved, slots: [] };
    unsavedSlots.forEach((slot) => this.mark(slot, Mark.unsaved));
  }

  private *release(slots: Int32Array, retiredCount: number): Sliced {
    // The table is whole at each pause, since an edit may copy it there.
    for (let left = retiredCount; left > 0; left--) {
      this.store.delete(this.retired[left - 1] as number);
      this.retired[left - 1] = this.retired.at(-1) as number;
      this.retired.pop();
      if (left % 256 === 0) {
        yield 100;
      }
    }
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at] as number;
      if (this.leading[slot] === NO_REPORT && !((this.marks[slot] as number) & Mark.unsettled)) {
        this.slots.delete(slot);
        yield 1;
      }
    }
  }

  private mark(slot: number, marks: number): void {
    const added = marks & ~(this.marks[slot] as number);
    this.marks[slot] = (this.marks[slot] as number) | marks;
    if (added & Mark.unsaved) {
      this.unsaved.slots.push(slot);
    }
    if (added & Mark.unsettled) {
      this.unsettled.push(slot);
    }
  }
}

function nothingUnsaved(): Unsaved {
  return { slots: [], removedKeys: [], groups: new Map() };
}
