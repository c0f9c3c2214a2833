import { randomUUID } from 'node:crypto';

import type { LeafCopy, LeafQuestions } from '../../model/api/partials';
import { dataOf, metaTime, type Report } from '../reports/report';
import type { Sliced } from '../sliced';

import { fingerprintOf, Fingerprints } from './fingerprints';

const FINGERPRINT_COST = 3;
const COPY_COST = 5;

/** So many entries of leaves that are gone are not worth making every front end fetch the roster again. */
const OUTDATED_ALLOWANCE = 1000;

/** Its text apart, a key takes this much in the list. */
const KEY_BYTES = 32;

/** A roster as it was at the moment of one answer. */
export interface RosterView {
  fingerprints: Fingerprints;
  length: number;
  copies: readonly LeafCopy[];
}

/** With its part of the table that finds overlaps. */
export function bytesOfView({ fingerprints, copies }: RosterView): number {
  return 25 * fingerprints.length + 300 * copies.length;
}

/** The leaves that have a report, whether or not they count here. */
interface Held {
  readonly size: number;
  keys(): Iterable<string>;
  reportOf(key: string): Report | undefined;
}

interface Listed {
  keys: string[];
  keyBytes: number;
  fingerprints: Fingerprints;
}

/** The keys of an engine's own leaves, in the order in which they came, so that a front end fetches only the new ones. */
export class Roster {
  /** Nothing until a front end asks. */
  private listed: Listed | undefined;

  constructor(
    private readonly levelName: string,
    private readonly held: Held
  ) {}

  get isListed(): boolean {
    return this.listed !== undefined;
  }

  get bytes(): number {
    return this.listed ? this.listed.keyBytes + 8 * this.listed.fingerprints.length : 0;
  }

  add(key: string): void {
    if (!this.listed) {
      return;
    }
    this.listed.keyBytes += KEY_BYTES + key.length;
    if (this.listed.keys.push(key) > 2 * this.held.size + OUTDATED_ALLOWANCE) {
      this.listed = undefined;
    }
  }

  /** Back ends hold the same leaf if its level and its key are the same. */
  nameOf(key: string): string {
    return `${this.levelName}/${key}`;
  }

  /** The keys that have come since a view was taken. */
  keysAfter({ fingerprints, length }: RosterView): Iterable<string> {
    return this.listed?.fingerprints === fingerprints ? this.listed.keys.slice(length) : this.held.keys();
  }

  /** `leftOut` are the keys that the answer must not count. */
  *survey({ upTo, describe, without }: LeafQuestions, now: bigint): Sliced<{ view: RosterView; leftOut: Set<string> }> {
    const { keys, fingerprints } = (this.listed ??= yield* this.list());
    const { id } = fingerprints;
    while (fingerprints.length < keys.length) {
      fingerprints.push(fingerprintOf(this.nameOf(keys[fingerprints.length] as string)));
      yield FINGERPRINT_COST;
    }
    const length = Math.min(upTo[id] ?? Infinity, keys.length);
    const leftOut = new Set<string>();
    for (const key of keys.slice(length).concat((without[id] ?? []).flatMap((at) => keys[at] ?? []))) {
      leftOut.add(key);
      yield 1;
    }
    const copies: LeafCopy[] = [];
    for (const position of describe[id] ?? []) {
      const key = position < length ? keys[position] : undefined;
      const report = key === undefined ? undefined : this.held.reportOf(key);
      if (key !== undefined && report) {
        copies.push([position, this.nameOf(key), ...timesOf(report, now), !leftOut.has(key)]);
      }
      yield COPY_COST;
    }
    return { view: { fingerprints, length, copies }, leftOut };
  }

  private *list(): Sliced<Listed> {
    const listed: Listed = { keys: [], keyBytes: 0, fingerprints: new Fingerprints(randomUUID()) };
    for (const key of this.held.keys()) {
      listed.keys.push(key);
      listed.keyBytes += KEY_BYTES + key.length;
      yield 1;
    }
    return listed;
  }
}

/** A time that lies ahead was taken from a clock that was wrong, so any other copy is better. */
function timesOf(report: Report, now: bigint): [time: string, lastEvent: string] {
  if (report.time > now) {
    return ['0', '0'];
  }
  return [String(report.time), String(report.source ? metaTime(dataOf(report), 'lastEventAt') : report.time)];
}
