import { bytesOfStates } from '../../../results/joining';
import type { Archive, Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import { nanosToMs } from '../../../time/instant';
import type { Stored } from '../../../values/stored';

import { type FirstRun, recordsIn } from './first-run';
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

export function weightOf(states: Stored): number {
  let bytes = 0;
  for (const state of states as Stored[]) {
    bytes += typeof state === 'number' ? 0 : bytesOfStates(state);
  }
  return 1 + Math.floor(bytes / ORDINARY_BYTES);
}

/** Files an aggregate's wholes, and finds the last revision of each. */
export class WholeFiles {
  /** Lets `ofGroups` find those that are filed from now on. */
  isIndexedByGroup = false;

  constructor(
    readonly archive: Archive,
    private readonly areInputsRevisable: boolean
  ) {}

  /** A whole must then also be found by its session. An edit that ends the revisions of its inputs may be undone. */
  private get hasMembers(): boolean {
    return this.areInputsRevisable || this.archive.hasInputs;
  }

  put(whole: Whole, atMs: number): void {
    const record = saveWhole(whole, this.archive.dictionary);
    this.index(whole.group, record[2], whole.session);
    this.archive.put(record, whole.span, atMs, weightOf(whole.states));
  }

  /** Lets the next record be found for this whole. */
  index(group: string, startMs: number, session: number): void {
    this.archive.alias(hashBy.period(group, startMs));
    if (this.isIndexedByGroup) {
      this.archive.alias(hashBy.group(group));
    }
    if (this.hasMembers) {
      this.archive.alias(hashBy.session(session));
    }
  }

  /** Notes that the members of one session now count in another, or in its whole. */
  absorb(gone: number, by: number, span: Span, atMs: number): void {
    if (this.hasMembers) {
      this.archive.alias(hashBy.holder(by));
      this.archive.alias(hashBy.session(gone));
      this.archive.put([Filed.absorbed, gone, by] satisfies AbsorbedRecord, span, atMs);
    }
  }

  /** All that reach into the span, of any grouping and period, withdrawn ones too. `isWanted` spares making the rest. */
  *within(span: Span, isWanted: (group: string) => boolean = () => true): Loading<Whole[]> {
    const found = yield* this.load(undefined, span, isWanted);
    return found.filter(({ span: { fromMs, toMs } }) => fromMs <= span.toMs && toMs >= span.fromMs);
  }

  /** Those of these groups whose periods start in the span. */
  *ofGroups(groups: ReadonlySet<string>, span: Span): Loading<Whole[]> {
    const isWanted = (group: string, startMs: number): boolean =>
      span.fromMs <= startMs && startMs <= span.toMs && groups.has(group);
    return yield* this.load(new Set(Array.from(groups, hashBy.group)), span, isWanted);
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
    for (const whole of yield* this.load(hashes, span, (group, startMs) => byStart.get(startMs)?.has(group) ?? false)) {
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
      (_group, _startMs, session) => ids.has(session),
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
      (_group, _startMs, session) => sessions.has(session)
    );
  }

  private *load(
    hashes: ReadonlySet<number> | undefined,
    span: Span,
    isWanted: (group: string, startMs: number, session: number) => boolean,
    onAbsorbed?: (record: AbsorbedRecord) => void
  ): Loading<Whole[]> {
    const newest = new Map<number, WholeRecord>();
    yield* this.archive.search(hashes, span, (stored) => {
      const record = stored as FirstRun | WholeRecord | AbsorbedRecord;
      if (record[0] === Filed.firstRun) {
        recordsIn(record, this.archive.dictionary, isWanted).forEach((each) => newest.set(each[3], each));
      } else if (record[0] === Filed.whole && isWanted(record[1], record[2], record[3])) {
        newest.set(record[3], record);
      } else if (record[0] === Filed.absorbed) {
        onAbsorbed?.(record);
      }
    });
    return Array.from(newest.values(), (record) => loadWhole(record, this.archive.dictionary));
  }
}
