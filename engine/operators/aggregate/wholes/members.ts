import type { TimedBatch } from '../../../batch/batch';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import { fieldReader, setField } from '../../../values/fields';
import { parseJson, stringifyJson } from '../../../values/json';
import type { Fields } from '../../../values/value';
import type { Upstream } from '../../operator';

import type { Input } from './totals';
import { Filed, type Placed, type Totals, hashBy, spanCovering, unionOf } from './whole';
import type { AbsorbedRecord, WholeFiles } from './whole-files';

const ORDINARY_LENGTH = 100;

/** As many inputs as a search keeps while it looks for their revisions. */
const MAX_TAKEN = 20_000;

type Holding = Totals & Placed & { session: number };

/** One revision of an earlier aggregate's result, as an input of this one. */
export interface Member {
  key: string;
  revision: number;
  /** The session that took it, or that began the whole that did. */
  holder: number;
  time: bigint;
  /** Undefined if it has been taken out of its holder. */
  data: Fields | undefined;
  /** All the times that it has had in this holder, so that a search which finds one revision finds the later ones. */
  span: Span;
}

export interface Held {
  inputs: Array<Member & Input>;
  /** How often one has been taken out. */
  departures: number;
}

export function isHeld(member: Member | undefined): member is Member & Input {
  return member?.data !== undefined;
}

type MemberRecord = readonly [
  kind: Filed.member,
  key: string,
  revision: number,
  holder: number,
  time: bigint,
  json: string | null,
  ...span: number[],
];

export function spanAt(time: bigint): Span {
  return { fromMs: nanosToMs(time), toMs: nanosToMs(time) };
}

/** It was filed when a session took it, and not when it was revised there. */
function isAsTaken(record: MemberRecord): boolean {
  return record[6] === undefined;
}

/** A result that has moved to another holder has left the one and joined the other in the same revision. */
function isLater(record: MemberRecord, other: MemberRecord | undefined): boolean {
  return !other || record[2] > other[2] || (record[2] === other[2] && (record[5] !== null || other[5] === null));
}

/** Keeps the inputs of an aggregate that may be revised, so that any operation can be worked out again without one. */
export class Members {
  private readonly fields: readonly string[];
  private readonly metaFields: readonly string[];

  constructor(
    private readonly files: WholeFiles,
    private readonly upstream: Upstream,
    reads: readonly string[]
  ) {
    this.fields = [...new Set([...(upstream.revisable?.fields ?? []), ...reads])];
    this.metaFields = reads.filter((field) => field === 'meta' || field.startsWith('meta.'));
  }

  /** Gives what files a row of the batch under a session. */
  filerOf({ events, times }: TimedBatch, atMs: number): (row: number, holder: number) => void {
    const { fields } = this;
    const columns = fields.map((field) => events.column(field));
    const [keys, revisions] = [events.column('meta.key'), events.column('meta.revision')];
    return (row, holder) => {
      const data: Fields = {};
      columns.forEach((column, index) => {
        const value = column.value(row);
        return value === undefined || setField(data, fields[index] as string, value);
      });
      // A result that was rejected in format 1, or typed in a mend, may have no key.
      const key = String(keys.value(row) ?? events.column('meta.id').value(row));
      const ms = times.ms[row] as number;
      const revision = Number(revisions.value(row) ?? 1);
      this.putRecord([Filed.member, key, revision, holder, times.get(row), stringifyJson(data)], ms, ms, atMs);
    };
  }

  /** What is kept of a result. */
  dataOf(result: Fields): Fields {
    const { meta: _meta, ...data } = result;
    this.metaFields.forEach((field) => setField(data, field, fieldReader(field)(result) ?? null));
    return data;
  }

  put({ key, revision, holder, time, data, span: { fromMs, toMs } }: Member, atMs: number): void {
    const json = data ? stringifyJson(data) : null;
    this.putRecord([Filed.member, key, revision, holder, time, json, fromMs, toMs], fromMs, toMs, atMs);
  }

  /** By key, the last revision before each of these. `time` is the one that it had. */
  *findBefore(wanted: ReadonlyArray<{ key: string; revision: number; time: bigint }>): Loading<Map<string, Member>> {
    const revisions = new Map(wanted.map(({ key, revision }) => [key, revision]));
    const found = new Map<string, MemberRecord>();
    const span = unionOf(wanted.map(({ time }) => spanAt(time)));
    yield* this.files.archive.search(new Set(Array.from(revisions.keys(), hashBy.input)), span, (stored) => {
      const record = stored as MemberRecord;
      const [kind, key, revision] = record;
      if (kind === Filed.member && revision < (revisions.get(key) ?? 0) && isLater(record, found.get(key))) {
        found.set(key, record);
      }
    });
    return new Map(Array.from(found, ([key, record]) => [key, this.load(record)]));
  }

  /** What each session or whole holds, with all that it has absorbed. */
  *heldBy(holders: readonly Holding[]): Loading<Map<number, Held>> {
    const inputs = new Map(holders.map(({ session }) => [session, [] as Held['inputs']]));
    const departures = yield* this.eachHeldBy(holders, (session, input) => inputs.get(session)?.push(input));
    return new Map(Array.from(inputs, ([id, own]) => [id, { inputs: own, departures: departures.get(id) ?? 0 }]));
  }

  /**
   * Shows the inputs of each holder, and returns how often one has been taken out of it. Only those that have been
   * revised there must all be in memory at once: if the others are many, they are read a second time.
   */
  *eachHeldBy(
    holders: readonly Holding[],
    show: (session: number, input: Member & Input) => void
  ): Loading<Map<number, number>> {
    const { archive } = this.files;
    const span = unionOf(holders.map(spanCovering));
    const roots = new Map(holders.map(({ session }) => [session, session]));
    const revised = new Map(holders.map(({ session }) => [session, new Map<string, MemberRecord>()]));
    const departures = new Map<number, number>();
    const taken: MemberRecord[] = [];
    for (let ids = new Set(roots.keys()); ids.size > 0;) {
      const absorbed = new Set<number>();
      yield* archive.search(new Set(Array.from(ids, hashBy.holder)), span, (stored) => {
        const record = stored as MemberRecord | AbsorbedRecord;
        if (record[0] === Filed.absorbed && ids.has(record[2])) {
          roots.set(record[1], roots.get(record[2]) as number);
          absorbed.add(record[1]);
        } else if (record[0] === Filed.member && ids.has(record[3]) && isAsTaken(record)) {
          void (taken.length <= MAX_TAKEN && taken.push(record));
        } else if (record[0] === Filed.member && ids.has(record[3])) {
          const root = roots.get(record[3]) as number;
          const own = revised.get(root) as Map<string, MemberRecord>;
          own.set(record[1], isLater(record, own.get(record[1])) ? record : (own.get(record[1]) as MemberRecord));
          departures.set(root, (departures.get(root) ?? 0) + Number(record[5] === null));
        }
      });
      ids = absorbed;
    }

    const offer = (record: MemberRecord): void => {
      const root = roots.get(record[3]) as number;
      const newest = revised.get(root)?.get(record[1]);
      const member = record === newest || isLater(record, newest) ? this.load(record) : undefined;
      return isHeld(member) ? show(root, member) : undefined;
    };
    if (taken.length <= MAX_TAKEN) {
      taken.forEach(offer);
    } else {
      yield* archive.search(new Set(Array.from(roots.keys(), hashBy.holder)), span, (stored) => {
        const record = stored as MemberRecord;
        return record[0] === Filed.member && roots.has(record[3]) && isAsTaken(record) ? offer(record) : undefined;
      });
    }
    revised.forEach((own) => own.forEach(offer));
    return departures;
  }

  private putRecord(record: MemberRecord, fromMs: number, toMs: number, atMs: number): void {
    const { archive } = this.files;
    const weight = 1 + Math.floor((record[5]?.length ?? 0) / ORDINARY_LENGTH);
    archive.hasInputs = true;
    archive.alias(hashBy.holder(record[3]));
    archive.alias(hashBy.input(record[1]));
    archive.put(record, { fromMs, toMs }, atMs, weight);
  }

  private load([, key, revision, holder, stored, json, fromMs, toMs]: MemberRecord): Member {
    const time = BigInt(stored);
    const data = json === null ? undefined : this.upstream.renamedValues.apply(parseJson(json) as Fields);
    const span = fromMs === undefined || toMs === undefined ? spanAt(time) : { fromMs, toMs };
    return { key, revision, holder, time, data, span };
  }
}
