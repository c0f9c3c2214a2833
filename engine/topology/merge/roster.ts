import { randomUUID } from 'node:crypto';

import type { LeafCopy, LeafQuestions } from '../../model/api/partials';

import { fingerprintOf, Fingerprints } from './fingerprints';
import { dataOf, metaTime, type Row } from '../leaves/row';
import type { Work } from '../work';

const FINGERPRINT_COST = 3;
const COPY_COST = 5;

/** So many entries of leaves that are gone are not worth making every front end fetch the roster again. */
const OUTDATED_ALLOWANCE = 1000;

/** A roster as it was at the moment of one answer. */
export interface RosterView {
  fingerprints: Fingerprints;
  length: number;
  copies: readonly LeafCopy[];
}

/** The leaves that have a row, whether or not they count here. */
interface Held {
  readonly size: number;
  keys(): Iterable<string>;
  rowOf(key: string): Row | undefined;
}

/** The keys of an engine's own leaves, in the order in which they came, so that a front end fetches only the new ones. */
export class Roster {
  /** Nothing until a front end asks. */
  private listed: { keys: string[]; fingerprints: Fingerprints } | undefined;

  constructor(
    private readonly levelName: string,
    private readonly held: Held
  ) {}

  add(key: string): void {
    this.listed?.keys.push(key);
    if (this.listed && this.listed.keys.length > 2 * this.held.size + OUTDATED_ALLOWANCE) {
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
  *survey({ upTo, describe, without }: LeafQuestions, now: bigint): Work<{ view: RosterView; leftOut: Set<string> }> {
    this.listed ??= { keys: [...this.held.keys()], fingerprints: new Fingerprints(randomUUID()) };
    const { keys, fingerprints } = this.listed;
    const { id } = fingerprints;
    while (fingerprints.length < keys.length) {
      fingerprints.push(fingerprintOf(this.nameOf(keys[fingerprints.length] as string)));
      yield FINGERPRINT_COST;
    }
    const length = Math.min(upTo[id] ?? Infinity, keys.length);
    const leftOut = new Set([...keys.slice(length), ...(without[id] ?? []).flatMap((at) => keys[at] ?? [])]);
    const copies: LeafCopy[] = [];
    for (const position of describe[id] ?? []) {
      const key = position < length ? keys[position] : undefined;
      const row = key === undefined ? undefined : this.held.rowOf(key);
      if (key !== undefined && row) {
        copies.push([position, this.nameOf(key), ...timesOf(row, now), !leftOut.has(key)]);
      }
      yield COPY_COST;
    }
    return { view: { fingerprints, length, copies }, leftOut };
  }
}

/** A time that lies ahead was taken from a clock that was wrong, so any other copy is better. */
function timesOf(row: Row, now: bigint): [time: string, lastEvent: string] {
  if (row.time > now) {
    return ['0', '0'];
  }
  return [String(row.time), String(row.source ? metaTime(dataOf(row), 'lastEventAt') : row.time)];
}
