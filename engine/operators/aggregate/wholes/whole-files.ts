import type { Archive, Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { bytesOfStates } from '../../../results/joining';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';

import {
  Filed,
  type Placed,
  type Whole,
  type WholeRecord,
  boundsOf,
  hashBy,
  loadWhole,
  saveWhole,
  spanOf,
  unionOf,
} from './whole';

/** The size of the states of an ordinary record, as `bytesOfStates` counts it. */
const ORDINARY_BYTES = 300;

/** A session, or the whole that it began, has become part of another. */
export type AbsorbedRecord = readonly [kind: Filed.absorbed, gone: number, by: number];

function kindOf(record: Stored): Filed {
  return (record as WholeRecord)[0];
}

export function weightOf(states: Stored): number {
  return 1 + Math.floor(bytesOfStates(states) / ORDINARY_BYTES);
}

/** Files an aggregate's wholes, and finds the last revision of each. */
export class WholeFiles {
  constructor(
    readonly archive: Archive,
    /** Its inputs may be revised, so a whole must also be found by its session. */
    private readonly hasMembers: boolean
  ) {}

  put(whole: Whole, atMs: number): void {
    this.putRecord(saveWhole(whole, this.archive.dictionary), whole.span, atMs, weightOf(whole.states));
  }

  putRecord(record: WholeRecord, { fromMs, toMs }: Span, atMs: number, weight: number): void {
    if (this.hasMembers) {
      this.archive.alias(hashBy.session(record[3]));
    }
    this.archive.put(hashBy.period(record[1], record[2]), record, fromMs, toMs, atMs, weight);
  }

  /** Notes that the members of one session now count in another, or in its whole. */
  absorb(gone: number, by: number, { fromMs, toMs }: Span, atMs: number): void {
    if (this.hasMembers) {
      this.archive.alias(hashBy.holder(by));
      this.archive.put(hashBy.session(gone), [Filed.absorbed, gone, by] satisfies AbsorbedRecord, fromMs, toMs, atMs);
    }
  }

  /** All that reach into the span, of any grouping and period, withdrawn ones too. `isWanted` spares making the rest. */
  *within(span: Span, isWanted: (group: string) => boolean = () => true): Loading<Whole[]> {
    const found = yield* this.load(undefined, span, ([, group]) => isWanted(group));
    return found.filter(({ span: { fromMs, toMs } }) => fromMs <= span.toMs && toMs >= span.fromMs);
  }

  /** For each place, those of its group that have its period, oldest first. Their groupings may differ. */
  *find(places: ReadonlyArray<Placed & { period: object }>): Loading<Whole[][]> {
    const byStart = new Map<number, Map<string, Whole[]>>();
    const hashes = new Set<number>();
    const lists = places.map(({ group, period }) => {
      const startMs = nanosToMs(period.start);
      const byGroup = byStart.get(startMs) ?? new Map<string, Whole[]>();
      const list = byGroup.get(group) ?? [];
      byStart.set(startMs, byGroup.set(group, list));
      hashes.add(hashBy.period(group, startMs));
      return list;
    });
    const span = unionOf(Array.from(new Set(places.map(({ period }) => period)), spanOf));
    for (const whole of yield* this.load(hashes, span, (record) => byStart.get(record[2])?.has(record[1]) ?? false)) {
      byStart
        .get(nanosToMs(boundsOf(whole).start))
        ?.get(whole.group)
        ?.push(whole);
    }
    return places.map(({ period: { start, end } }, at) =>
      (lists[at] as Whole[]).filter(({ period }) => period?.start === start && period.end === end)
    );
  }

  /** The wholes that these sessions began, and for those that another has absorbed, that one's number. */
  *findBySession(ids: ReadonlySet<number>, span: Span): Loading<Map<number, Whole | number>> {
    const absorbed = new Map<number, Whole | number>();
    const found = yield* this.load(
      new Set(Array.from(ids, hashBy.session)),
      span,
      (record) => ids.has(record[3]),
      ([, gone, by]) => ids.has(gone) && absorbed.set(gone, by)
    );
    found.forEach((whole) => absorbed.set(whole.session, whole));
    return absorbed;
  }

  /** The wholes of these groups, begun by these sessions, that have had these starts. */
  *findRevised(wanted: ReadonlyArray<{ group: string; startMs: number; session: number }>): Loading<Whole[]> {
    const sessions = new Set(wanted.map(({ session }) => session));
    return yield* this.load(
      new Set(
        wanted.flatMap(({ group, startMs, session }) => [hashBy.period(group, startMs), hashBy.session(session)])
      ),
      unionOf(wanted.map(({ startMs }) => ({ fromMs: startMs, toMs: startMs }))),
      (record) => sessions.has(record[3])
    );
  }

  private *load(
    hashes: ReadonlySet<number> | undefined,
    span: Span,
    isWanted: (record: WholeRecord) => boolean,
    onAbsorbed?: (record: AbsorbedRecord) => void
  ): Loading<Whole[]> {
    const newest = new Map<number, WholeRecord>();
    yield* this.archive.search(hashes, span, (record) => {
      if (kindOf(record) === Filed.whole && isWanted(record as WholeRecord)) {
        newest.set((record as WholeRecord)[3], record as WholeRecord);
      } else if (kindOf(record) === Filed.absorbed) {
        onAbsorbed?.(record as AbsorbedRecord);
      }
    });
    return Array.from(newest.values(), (record) => loadWhole(record, this.archive.dictionary));
  }
}
