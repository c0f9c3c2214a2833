import type { Via } from '../batch/via';
import type { Dictionary } from '../state/dictionary';
import { parseJson, stringifyJson } from '../values/json';
import type { Stored } from '../values/stored';
import type { Fields, Value } from '../values/value';

import { applySaved, saveValue } from './saved-fields';

/** Begin the name of a note: the functions that a result has met, a row that it has looked up, and what a sink has got. */
const PIN = 'pin ';
const ROW = 'row ';
const SENT = 'sent ';

/** The aggregate's own fields in the first revision, which brief notes leave out. */
const OWN = 'own';

/** Where the result waits among the rejected events. */
const WAITING = 'waiting';

type Waiting = ReadonlyArray<readonly [streamAddress: string, ticket: string]>;

/** The number of a list of fields, and their saved values. */
type Changes = readonly [fields: number, ...values: Stored[]];

/** A first revision's is brief: it lacks the count, and the time if that is the result's own. */
type SavedSent = readonly [
  revision: number,
  time: bigint | null,
  content: string | Changes | null,
  ...count: Array<number | null>,
];

/** What a sink last got of a result. */
export interface Sent {
  revision: number;
  time: bigint;
  /** Without `meta`. */
  data: Fields;
  /** Its `meta.count`; null for a withdrawal. */
  count: number | null;
}

/** The names of a function's or a stream's notes. Making them once spares a new text for each result. */
export interface Site {
  readonly pin: string;
  readonly row: string;
  readonly sent: string;
}

export function siteOf(id: string): Site {
  return { pin: PIN + id, row: ROW + id, sent: SENT + id };
}

function binds(name: string): boolean {
  return name.startsWith(PIN) || name.startsWith(ROW);
}

const UNCHANGED: SavedSent = [1, null, null];

/** What a result has met after its aggregate, up to the sinks: the ends of streams, and the next aggregators. */
export class Notes {
  /** `entries` has the number of each note's name, and then the note. */
  constructor(
    private readonly dictionary: Dictionary,
    readonly entries: Stored[] = [],
    readonly via: Via = ''
  ) {}

  /** The same notes, for the result as it has come this way. Each way has its own at every site. */
  along(via: Via): Notes {
    return new Notes(this.dictionary, this.entries, via);
  }

  /** The ways by which it has ever come to a sink. */
  waysTo({ sent }: Site): Via[] {
    const ways: Via[] = [];
    for (let at = 0; at < this.entries.length; at += 2) {
      const name = this.dictionary.textOf(this.entries[at] as number);
      if (name === sent || (name[sent.length] === '\t' && name.startsWith(sent))) {
        ways.push(name.slice(sent.length));
      }
    }
    return ways;
  }

  /** The functions from here to the next stage. Null if it has come here, but is bound to none. */
  pin({ pin }: Site): string | null | undefined {
    const number = this.get(pin + this.via);
    return typeof number === 'number' ? this.dictionary.textOf(number) : (number as null | undefined);
  }

  setPin({ pin }: Site, functions: string | null): void {
    this.set(pin + this.via, functions === null ? null : this.dictionary.numberOf(functions));
  }

  /** The JSON of the row that a lookup found, if it was for this key. */
  row({ row }: Site, key: string): string | undefined {
    const [earlierKey, json] = (this.get(row + this.via) as readonly [string, string] | null | undefined) ?? [];
    return earlierKey === key ? json : undefined;
  }

  setRow({ row }: Site, key: string, json: string): void {
    this.set(row + this.via, [key, json]);
  }

  addWaiting(streamAddress: string, ticket: string): void {
    this.set(WAITING, [...this.takeWaiting(), [streamAddress, ticket]]);
  }

  takeWaiting(): Waiting {
    const waiting = this.get(WAITING) as Waiting | undefined;
    if (waiting) {
      this.set(WAITING, []);
    }
    return waiting ?? [];
  }

  /** Lets the result meet today's functions and tables. */
  unpin(): void {
    const { entries, dictionary } = this;
    for (let at = 0; at < entries.length; at += 2) {
      const name = dictionary.textOf(entries[at] as number);
      entries[at + 1] = binds(name) ? null : (entries[at + 1] as Stored);
    }
  }

  /** Undoes `unpin` but for these sites, given the entries from before it. */
  repin(earlier: readonly Stored[], freed: readonly Site[]): void {
    for (let at = 0; at < earlier.length; at += 2) {
      const name = this.dictionary.textOf(earlier[at] as number);
      if (
        binds(name) &&
        earlier[at + 1] !== null &&
        !freed.some(({ pin, row }) => [pin, row].includes(name.split('\t')[0] as string))
      ) {
        this.set(name, earlier[at + 1] as Stored);
      }
    }
  }

  /** Must precede `sent`, and any change to the result's states. */
  keepOwn(own: () => Fields, time: bigint, count: number): void {
    if (this.get(OWN) === undefined) {
      this.set(OWN, [stringifyJson(own()), time, count]);
    }
  }

  sent({ sent }: Site): Sent | undefined {
    const saved = this.get(sent + this.via) as SavedSent | undefined;
    if (!saved) {
      return undefined;
    }
    const [revision, time, content, count] = saved;
    const [ownJson = '', ownTime = 0n, ownCount = 0] = (this.get(OWN) ?? []) as [string?, bigint?, number?];
    const data = parseJson(typeof content === 'string' ? content : ownJson) as Fields;
    if (content !== null && typeof content !== 'string') {
      applySaved(data, JSON.parse(this.dictionary.textOf(content[0])) as string[], content.slice(1));
    }
    return { revision, time: BigInt(time ?? ownTime), data, count: count === undefined ? ownCount : count };
  }

  setSent({ sent }: Site, { revision, time, data, count }: Sent): void {
    this.set(sent + this.via, [revision, time, stringifyJson(data), count]);
  }

  /** Briefly, for a first revision: only the `values` of the `fields`, a list in JSON, that functions have changed. */
  setFirstSent({ sent }: Site, time: bigint | null, fields: string, values: ReadonlyArray<Value | undefined>): void {
    const changes: Changes | null =
      values.length > 0 ? [this.dictionary.numberOf(fields), ...values.map(saveValue)] : null;
    this.entries.push(
      this.dictionary.numberOf(sent + this.via),
      changes || time !== null ? [1, time, changes] : UNCHANGED
    );
  }

  private get(name: string): Stored | undefined {
    const at = this.placeOf(this.dictionary.find(name));
    return this.entries[at + 1];
  }

  private set(name: string, note: Stored): void {
    const number = this.dictionary.numberOf(name);
    const at = this.placeOf(number);
    this.entries[at] = number;
    this.entries[at + 1] = note;
  }

  /** The end of the entries, if it has no such note. */
  private placeOf(number: number | undefined): number {
    let at = 0;
    while (at < this.entries.length && this.entries[at] !== number) {
      at += 2;
    }
    return at;
  }
}
