import { joinTime } from '../../batch/times';
import type { ReleaseReason } from '../../model/api/results';
import { keyEndOf } from '../../results/result-key';
import { type SessionSource, describeResult, idStartOf } from '../../sessions/meta';
import { asWritten } from '../../time/marks';
import { isFields, setField } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Fields, Value } from '../../values/value';

import type { ComparedReading } from './compared-reading';

/** What others read in a `meta`, besides what every result has. */
const OF_SOME_RESULTS = ['previous', 'previousCount', 'withdrawn', 'partial', 'parts', 'late', 'original'];

/** An event as it is handed on. */
interface PassedEvent {
  /** Without `meta`. */
  fields: Fields;
  meta: Fields;
  key: string;
  time: bigint;
}

/** Gives events the `meta` of a result, by which a later revision can take them back. */
export class ReadingResults {
  /** `areResults`: they are a script's, whose `meta` still describes them. */
  constructor(
    readonly source: SessionSource,
    private readonly areResults: boolean
  ) {}

  /** The next revision of a reading. No other has the same `tag` and `number`. */
  next({ json, ms, nanos, result }: ComparedReading, tag: string, number: number, reason: ReleaseReason): PassedEvent {
    const { meta: own, ...fields } = parseJson(json) as Fields;
    const time = joinTime(ms, nanos);
    const id = idStartOf(this.source, tag) + number;
    const [key, revision] = result ? [result[0], result[1] + 1] : [id + keyEndOf(ms), 1];
    if (this.areResults && isFields(own)) {
      return { fields, meta: { ...own, id, key, revision }, key, time };
    }
    const written = asWritten(time, this.source.marksEnd);
    const bounds = { start: written, end: written };
    const described = { id, key, revision, reason, count: 1, bounds, first: time, last: time, late: false };
    const meta = describeResult(this.source, described);
    keepOwnMeta(fields, own, meta);
    return { fields, meta, key, time };
  }
}

/** What an event has under `meta` stays there. Whatever would be taken for part of a result's moves to `meta.original`. */
function keepOwnMeta(fields: Fields, own: Value | undefined, meta: Fields): void {
  const isTaken = (name: string): boolean => Object.hasOwn(meta, name) || OF_SOME_RESULTS.includes(name);
  const moveAside = (name: string, value: Value): void =>
    setField(isFields(meta.original) ? meta.original : (meta.original = {}), name, value);
  // A field with a dot in its name hides the nested one.
  for (const name in fields) {
    if (name.startsWith('meta.') && isTaken(name.slice('meta.'.length))) {
      moveAside(name.slice('meta.'.length), fields[name] as Value);
      delete fields[name];
    }
  }
  if (isFields(own)) {
    Object.entries(own).forEach(([name, value]) =>
      isTaken(name) ? moveAside(name, value) : setField(meta, name, value)
    );
  } else if (own !== undefined) {
    meta.original = own;
  }
}
