import { firstRows } from '../../batch/batch';
import { MAX_ROWS } from '../../batch/events';
import type { Row } from '../../state/journal';
import { Keys } from '../../state/keys';
import { Grouping } from '../../values/grouping';
import type { Stored } from '../../values/stored';

import { NO_SLOT } from './key-slots';
import { type Report, bytesOfReport, loadReport, saveReport } from './report';
import { NO_REPORT, Time } from './store';
import type { ReportTable } from './table';

/** Ends a table's name in the id of a further group's entry. No name has it. */
const GROUPS = '+';

const MAX_ROW_ENTRIES = MAX_ROWS;
const MAX_ROW_BYTES = 512 * 1024;

/** A small table's snapshot is sliced too, so that a compaction spreads over commits. */
const MIN_SNAPSHOT_ROWS = 3;

/** One report under `TABLE/KEY` or `TABLE+/[KEY,GROUP]`, or null if it is gone. Format 1's rows are lists of these. */
type Entry = readonly [id: string, state: Stored];

/** Many leading reports: by the column, but for those that have a source or a revision. */
type Packed = readonly [
  table: string,
  keyLengths: Uint8Array,
  keyWords: Uint8Array,
  times: Uint8Array,
  lineLengths: Uint8Array,
  lines: Uint8Array,
  others: readonly Entry[],
];

/** All that the table held before is gone. */
type Cleared = readonly [table: string];

type Change = readonly [id: string, report: Report | undefined];

/** The tables of the definition. The log may also have rows of those that an edit has since removed or cleared. */
interface Tables {
  tableNamed(name: string): ReportTable | undefined;
  clear(name: string): void;
}

export function clearedRow(table: string): Row {
  return { content: [table] satisfies Cleared, entries: 1 };
}

export function* changedRows(table: ReportTable): Generator<Row> {
  const { slots, removedKeys, groups } = table.takeUnsaved();
  yield* entryRows(removedKeys.map((key) => [`${table.name}/${key}`, undefined]));
  yield* entryRows(
    [...groups].flatMap(([key, ids]) =>
      Array.from(ids, (group): Change => [furtherId(table, key, group), table.further.of(key)?.get(group)])
    )
  );
  for (let at = 0; at < slots.length;) {
    yield packedRow(table, MAX_ROW_ENTRIES, () => slots[at++]);
  }
}

export function* snapshotRows(table: ReportTable): Generator<Row> {
  for (let slot = 0; slot < table.slots.end;) {
    const limit = Math.min(MAX_ROW_ENTRIES, Math.ceil(table.size / MIN_SNAPSHOT_ROWS) + 1);
    yield packedRow(table, limit, () => (slot < table.slots.end ? slot++ : undefined));
  }
  yield* entryRows(furtherChanges(table));
}

/** Returns how many entries the row had. */
export function replayRow(content: Stored, tables: Tables): number {
  const [name] = content as readonly Stored[];
  if (typeof name !== 'string') {
    return replayEntries(content as readonly Entry[], tables);
  }
  if ((content as readonly Stored[]).length === 1) {
    tables.clear(name);
    return 1;
  }
  return unpack(content as Packed, tables.tableNamed(name)) + replayEntries((content as Packed)[6], tables);
}

function furtherId({ name }: ReportTable, key: string, group: string): string {
  return `${name}${GROUPS}/${JSON.stringify([key, group])}`;
}

function* furtherChanges(table: ReportTable): Generator<Change> {
  for (const [key, group, report] of table.further.entries()) {
    yield [furtherId(table, key, group), report];
  }
}

function* entryRows(changes: Iterable<Change>): Generator<Row> {
  let entries: Entry[] = [];
  let bytes = 0;
  for (const [id, report] of changes) {
    bytes += id.length + (report ? bytesOfReport(report) : 0);
    if (entries.push([id, report ? saveReport(report) : null]) === MAX_ROW_ENTRIES || bytes >= MAX_ROW_BYTES) {
      yield { content: entries, entries: entries.length };
      entries = [];
      bytes = 0;
    }
  }
  if (entries.length > 0) {
    yield { content: entries, entries: entries.length };
  }
}

/** Takes slots until the row is full. */
function packedRow(table: ReportTable, limit: number, nextSlot: () => number | undefined): Row {
  const { store, slots } = table;
  const plain: number[] = [];
  const others: Entry[] = [];
  for (let bytes = 0; plain.length + others.length < limit && bytes < MAX_ROW_BYTES;) {
    const slot = nextSlot();
    if (slot === undefined) {
      break;
    }
    const id = table.idAt(slot);
    const origin = store.originOf(id);
    if (origin) {
      const key = (origin.revision && table.results.keyOf(origin.revision.key)) ?? slots.keyOf(slot);
      others.push([`${table.name}/${key}`, saveReport(store.get(id))]);
      bytes += store.json.lengthOf(id) + origin.bytes;
    } else if (id !== NO_REPORT) {
      plain.push(slot);
      bytes += store.json.lengthOf(id);
    }
  }
  return { content: pack(table, plain, others), entries: plain.length + others.length };
}

function pack(table: ReportTable, chosen: readonly number[], others: readonly Entry[]): Packed {
  const { store, slots } = table;
  const { index } = slots;
  const ids = new Int32Array(chosen.length);
  const keyLengths = new Int32Array(chosen.length);
  const lineLengths = new Int32Array(chosen.length);
  const times = new Float64Array(chosen.length * Time.stride);
  let wordCount = 0;
  for (let at = 0; at < chosen.length; at++) {
    const id = (ids[at] = table.idAt(chosen[at] as number));
    const handle = slots.handleOf(chosen[at] as number);
    wordCount += keyLengths[at] = index.endOf(handle) - index.startOf(handle);
    lineLengths[at] = store.json.lengthOf(id);
    for (let part = 0; part < Time.stride; part++) {
      times[at * Time.stride + part] = store.times[id * Time.stride + part] as number;
    }
  }
  const words = new Int32Array(wordCount);
  for (let at = 0, written = 0; at < chosen.length; at++) {
    const start = index.startOf(slots.handleOf(chosen[at] as number));
    for (let word = 0; word < (keyLengths[at] as number); word++) {
      words[written++] = index.words[start + word] as number;
    }
  }
  const lines = store.json.lines(ids);
  return [table.name, bytesOf(keyLengths), bytesOf(words), bytesOf(times), bytesOf(lineLengths), lines, others];
}

function unpack([, packedLengths, packedWords, packedTimes, lineLengths, lines]: Packed, table?: ReportTable): number {
  const keyLengths = new Int32Array(aligned(packedLengths));
  if (!table || keyLengths.length === 0) {
    return keyLengths.length;
  }
  const { store, slots } = table;
  const words = new Int32Array(aligned(packedWords));
  const times = new Float64Array(aligned(packedTimes));
  const ids = new Int32Array(keyLengths.length);
  for (let at = 0, time = 0; at < ids.length; at++, time += Time.stride) {
    const ms = times[time + Time.ms] as number;
    ids[at] = store.open(ms, times[time + Time.nanos] as number, times[time + Time.seenAtMs] as number);
  }
  store.json.putLines(ids, lines, new Int32Array(aligned(lineLengths)));
  const keys = new Keys(new Grouping(slots.fields));
  Object.assign(keys, { words, starts: new Int32Array(ids.length), ends: new Int32Array(ids.length) });
  for (let at = 0, start = 0; at < ids.length; at++) {
    keys.starts[at] = start;
    keys.ends[at] = start += keyLengths[at] as number;
  }
  const hashes = slots.prefetch(keys, firstRows(ids.length));
  for (let at = 0; at < ids.length; at++) {
    const slot = slots.find(keys, at, hashes[at]);
    table.put(slot === NO_SLOT ? slots.add(keys, at, hashes[at]) : slot, ids[at] as number);
  }
  return ids.length;
}

function replayEntries(entries: readonly Entry[], tables: Tables): number {
  for (const [id, state] of entries) {
    const name = id.slice(0, id.indexOf('/'));
    const rest = id.slice(name.length + 1);
    const table = tables.tableNamed(name.endsWith(GROUPS) ? name.slice(0, -GROUPS.length) : name);
    const report = table && state !== null ? loadReport(state) : undefined;
    if (name.endsWith(GROUPS)) {
      table?.setFurther(...(JSON.parse(rest) as [key: string, group: string]), report);
    } else if (table?.slots.setScratch(rest)) {
      // A key of another shape is from before an edit, and a later row removes it.
      table.setLeading(rest, report);
    }
  }
  return entries.length;
}

function bytesOf({ buffer }: Int32Array | Float64Array): Buffer {
  return Buffer.from(buffer);
}

/** Bytes from the log may begin at any address. */
function aligned(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
