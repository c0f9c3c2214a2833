import type { TimedBatch } from '../../../batch/batch';
import { traitsOf } from '../../../model/definition/operations';
import { STREAM_FIELD, streamAfter } from '../../../model/field-references';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import { fieldReader, setField } from '../../../values/fields';
import { parseJson, stringifyJson } from '../../../values/json';
import type { Stored } from '../../../values/stored';
import type { Fields, Value } from '../../../values/value';
import type { Upstream } from '../../operator';

import { type FiledInput, type MemberRun, fileRuns, inputsIn } from './member-runs';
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

/** An input that has been revised in its holder. */
type MemberRecord = readonly [
  kind: Filed.member,
  key: string,
  revision: number,
  holder: number,
  time: bigint,
  json: string | null,
  fromMs: number,
  toMs: number,
];

export function spanAt(time: bigint): Span {
  return { fromMs: nanosToMs(time), toMs: nanosToMs(time) };
}

function inputOf([, key, revision, holder, time, json, ...span]: MemberRecord): FiledInput {
  const read = json === null ? undefined : (): Fields => parseJson(json) as Fields;
  return { key, revision, holder, time: BigInt(time), read, span };
}

/** A result that has moved to another holder has left the one and joined the other in the same revision. */
function isLater(input: FiledInput, other: FiledInput | undefined): boolean {
  return (
    !other || input.revision > other.revision || (input.revision === other.revision && (!!input.read || !other.read))
  );
}

function heedsOrder({ recipe }: Totals): boolean {
  return Object.values(recipe.values).some(({ op }) => traitsOf(op).followsTime);
}

function renamed(stream: Value | undefined, renames: ReadonlyMap<string, string>): Value | undefined {
  return typeof stream === 'string' ? streamAfter(stream, renames) : stream;
}

function withStreamRenamed(data: Fields, renames: ReadonlyMap<string, string>): Fields {
  const stream = renamed(data[STREAM_FIELD], renames);
  return stream === undefined ? data : { ...data, [STREAM_FIELD]: stream };
}

/** Keeps the inputs of an aggregate that may be revised, so that any operation can be worked out again without one. */
export class Members {
  private readonly fields: readonly string[];
  private readonly metaFields: readonly string[];
  /** The stream that an input names is filed by its id, which outlasts a rename. */
  private readonly ids: ReadonlyMap<string, string>;
  private readonly names: ReadonlyMap<string, string>;

  constructor(
    private readonly files: WholeFiles,
    private readonly upstream: Upstream,
    reads: readonly string[]
  ) {
    this.fields = [...new Set([...(upstream.revisable?.fields ?? []), ...reads])];
    this.metaFields = reads.filter((field) => field === 'meta' || field.startsWith('meta.'));
    this.ids = new Map(upstream.renamedValues.today);
    this.names = new Map(upstream.renamedValues.today.map(([name, id]) => [id, name]));
  }

  /** Files the rows of a batch under the sessions that took them. */
  putTaken(batch: TimedBatch, holders: readonly number[], atMs: number): void {
    this.files.archive.hasInputs = true;
    fileRuns(this.files.archive, this.fields, batch, holders, atMs, (stream) => renamed(stream, this.ids));
  }

  /** What is kept of a result. */
  dataOf(result: Fields): Fields {
    const { meta: _meta, ...data } = result;
    this.metaFields.forEach((field) => setField(data, field, fieldReader(field)(result) ?? null));
    return data;
  }

  put({ key, revision, holder, time, data, span }: Member, atMs: number): void {
    const { archive } = this.files;
    const json = data ? stringifyJson(withStreamRenamed(data, this.ids)) : null;
    const record: MemberRecord = [Filed.member, key, revision, holder, time, json, span.fromMs, span.toMs];
    archive.hasInputs = true;
    archive.alias(hashBy.holder(holder));
    archive.alias(hashBy.input(key));
    archive.put(record, span, atMs, 1 + Math.floor((json?.length ?? 0) / ORDINARY_LENGTH));
  }

  /** By key, the last revision before each of these. `time` is the one that it had. */
  *findBefore(wanted: ReadonlyArray<{ key: string; revision: number; time: bigint }>): Loading<Map<string, Member>> {
    const revisions = new Map(wanted.map(({ key, revision }) => [key, revision]));
    const found = new Map<string, FiledInput>();
    const span = unionOf(wanted.map(({ time }) => spanAt(time)));
    yield* this.files.archive.search(new Set(Array.from(revisions.keys(), hashBy.input)), span, (record) => {
      for (const input of this.inputsIn(record, (key) => revisions.has(key))) {
        if (input.revision < (revisions.get(input.key) as number) && isLater(input, found.get(input.key))) {
          found.set(input.key, input);
        }
      }
    });
    return new Map(Array.from(found, ([key, input]) => [key, this.load(input)]));
  }

  /** What each session or whole holds, with all that it has absorbed. */
  *heldBy(holders: readonly Holding[]): Loading<Map<number, Held>> {
    const inputs = new Map(holders.map(({ session }) => [session, [] as Held['inputs']]));
    const departures = yield* this.eachHeldBy(holders, (session, input) => inputs.get(session)?.push(input));
    return new Map(Array.from(inputs, ([id, own]) => [id, { inputs: own, departures: departures.get(id) ?? 0 }]));
  }

  /**
   * Shows the inputs of each holder in the order in which they joined it, and returns how often one has been taken out.
   * Only those that have been revised there must all be in memory at once: if the others are many, or were found out of
   * order, they are read a second time.
   */
  *eachHeldBy(
    holders: readonly Holding[],
    show: (session: number, input: Member & Input) => void
  ): Loading<Map<number, number>> {
    const { archive } = this.files;
    const span = unionOf(holders.map(spanCovering));
    const roots = new Map(holders.map(({ session }) => [session, session]));
    const revised = new Map(holders.map(({ session }) => [session, new Map<string, FiledInput>()]));
    const departures = new Map<number, number>();
    const taken: FiledInput[] = [];
    /** By holder and key, the last revision with which an input has left. */
    const leftAt = new Map<string, number>();
    for (let ids = new Set(roots.keys()); ids.size > 0;) {
      const absorbed = new Set<number>();
      yield* archive.search(new Set(Array.from(ids, hashBy.holder)), span, (stored) => {
        const record = stored as MemberRecord | MemberRun | AbsorbedRecord;
        if (record[0] === Filed.absorbed && ids.has(record[2])) {
          roots.set(record[1], roots.get(record[2]) as number);
          absorbed.add(record[1]);
        } else if (record[0] === Filed.memberRun && taken.length <= MAX_TAKEN) {
          taken.push(...this.inputsIn(record, (_key, holder) => ids.has(holder)));
        } else if (record[0] === Filed.member && ids.has(record[3])) {
          const [input, root] = [inputOf(record), roots.get(record[3]) as number];
          const own = revised.get(root) as Map<string, FiledInput>;
          own.set(input.key, isLater(input, own.get(input.key)) ? input : (own.get(input.key) as FiledInput));
          departures.set(root, (departures.get(root) ?? 0) + Number(!input.read));
          if (!input.read) {
            const name = `${root} ${input.key}`;
            leftAt.set(name, Math.max(input.revision, leftAt.get(name) ?? 0));
          }
        }
      });
      ids = absorbed;
    }

    const placed = new Set<FiledInput>();
    const offer = (input: FiledInput): void => {
      const root = roots.get(input.holder) as number;
      const newest = revised.get(root)?.get(input.key);
      let current = input;
      if (newest && (input === newest || !isLater(input, newest))) {
        // A revision stands where its input last joined.
        if (placed.has(newest) || input.revision < (leftAt.get(`${root} ${input.key}`) ?? 0)) {
          return;
        }
        placed.add((current = newest));
      }
      const member = this.load(current);
      return isHeld(member) ? show(root, member) : undefined;
    };
    if (taken.length <= MAX_TAKEN && !(roots.size > holders.length && holders.some(heedsOrder))) {
      taken.forEach(offer);
    } else {
      yield* archive.search(new Set(Array.from(roots.keys(), hashBy.holder)), span, (record) => {
        if ((record as MemberRun)[0] === Filed.memberRun) {
          this.inputsIn(record, (_key, holder) => roots.has(holder)).forEach(offer);
        }
      });
    }
    revised.forEach((own) => own.forEach(offer));
    return departures;
  }

  private inputsIn(stored: Stored, isWanted: (key: string, holder: number) => boolean): FiledInput[] {
    const record = stored as MemberRecord | MemberRun;
    if (record[0] === Filed.memberRun) {
      return inputsIn(record, this.files.archive.dictionary, isWanted);
    }
    return record[0] === Filed.member && isWanted(record[1], record[3]) ? [inputOf(record)] : [];
  }

  private load({ key, revision, holder, time, read, span: [fromMs, toMs] = [] }: FiledInput): Member {
    const data = read && this.upstream.renamedValues.apply(withStreamRenamed(read(), this.names), { key });
    const span = fromMs === undefined || toMs === undefined ? spanAt(time) : { fromMs, toMs };
    return { key, revision, holder, time, data, span };
  }
}
