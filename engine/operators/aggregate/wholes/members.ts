import type { TimedBatch } from '../../../batch/batch';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import { fieldReader, setField } from '../../../values/fields';
import { parseJson, stringifyJson } from '../../../values/json';
import type { Fields } from '../../../values/value';
import type { Upstream } from '../../operator';

import type { Input } from './totals';
import { Filed, type Placed, type Totals, type WholeRecord, hashBy, spanCovering, unionOf } from './whole';
import type { AbsorbedRecord, WholeFiles } from './whole-files';

const ORDINARY_LENGTH = 100;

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
  *heldBy(holders: ReadonlyArray<Totals & Placed & { session: number }>): Loading<Map<number, Held>> {
    const span = unionOf(holders.map(spanCovering));
    const held = new Map(
      holders.map(({ session }) => [session, { newest: new Map<string, MemberRecord>(), departures: 0 }])
    );
    for (let roots = new Map(held); roots.size > 0;) {
      const absorbed: typeof roots = new Map();
      yield* this.files.archive.search(new Set(Array.from(roots.keys(), hashBy.holder)), span, (stored) => {
        const record = stored as MemberRecord | AbsorbedRecord | WholeRecord;
        const root =
          record[0] === Filed.whole ? undefined : roots.get(record[0] === Filed.member ? record[3] : record[2]);
        if (root && record[0] === Filed.absorbed) {
          absorbed.set(record[1], root);
        } else if (root && record[0] === Filed.member) {
          root.departures += Number(record[5] === null);
          root.newest.set(
            record[1],
            isLater(record, root.newest.get(record[1])) ? record : (root.newest.get(record[1]) as MemberRecord)
          );
        }
      });
      roots = absorbed;
    }
    return new Map(
      Array.from(held, ([id, { newest, departures }]) => {
        const inputs = Array.from(newest.values(), (each) => this.load(each)).filter(isHeld);
        return [id, { inputs, departures }];
      })
    );
  }

  private putRecord(record: MemberRecord, fromMs: number, toMs: number, atMs: number): void {
    const { archive } = this.files;
    const weight = 1 + Math.floor((record[5]?.length ?? 0) / ORDINARY_LENGTH);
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
