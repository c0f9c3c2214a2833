import type { SessionTarget } from '../model/api/sessions';
import { didYouMean } from '../model/suggest';
import { parseInstant } from '../time/instant';
import { RequestFault, asRejection } from '../values/errors';
import { groupText } from '../values/grouping';
import { containing } from '../values/search';
import type { Value } from '../values/value';

import type { Aggregator } from './aggregator';
import type { Session } from './table/session';
import { parseId } from './table/session-ids';

/** A session must match every part that is given. */
export type SessionFilter = Omit<SessionTarget, 'stream' | 'function'>;

export type SessionTest = (session: Session) => boolean;

/** The number within the id of a session or its result, if the id is one of this aggregator's. */
export function numberOf({ stateId }: Aggregator, id: string): number | undefined {
  return parseId(stateId, id)?.number;
}

/** Undefined also for an id from before a restore, whose number has been given out again. */
export function localNumberOf({ stateId, table }: Aggregator, id: string): number | undefined {
  const parsed = parseId(stateId, id);
  return parsed && parsed.tag === table.ids.tagOf(parsed.number) ? parsed.number : undefined;
}

/** Throws a RequestFault if the filter names a field that the aggregator does not group by. */
export function sessionTest(aggregator: Aggregator, { ids, group, start, search, empty }: SessionFilter): SessionTest {
  const tests = Object.entries(group ?? {}).map(([field, value]) => groupTest(aggregator, field, value as Value));
  if (ids) {
    const numbers = new Set(ids.map((id) => localNumberOf(aggregator, id)));
    tests.unshift(({ id }) => numbers.has(id));
  }
  if (empty) {
    tests.push(({ count }) => count === 0);
  }
  if (search !== undefined) {
    tests.push(searchTest(aggregator, search));
  }
  if (start !== undefined) {
    const time = parseInstant(start);
    tests.push((session) => aggregator.boundsOf(session).start === time);
  }
  return tests.length === 1 && tests[0] ? tests[0] : (session) => tests.every((test) => test(session));
}

/** The sessions with ids in (afterId, lastId] that the filters could match, in order of id. */
export function candidatesOf(
  aggregator: Aggregator,
  filters: readonly SessionFilter[],
  afterId: number,
  lastId: number
): Iterable<Session> {
  if (filters.some(({ ids }) => !ids)) {
    return aggregator.journal.between(afterId, lastId);
  }
  const numbers = new Set(filters.flatMap(({ ids = [] }) => ids.map((id) => numberOf(aggregator, id) ?? 0)));
  return lookUp(
    aggregator,
    [...numbers].filter((id) => id > afterId && id <= lastId).sort((one, other) => one - other)
  );
}

function* lookUp(aggregator: Aggregator, ids: readonly number[]): Generator<Session> {
  for (const id of ids) {
    const session = aggregator.table.find(id);
    if (session) {
      yield session;
    }
  }
}

function groupTest({ grouping, setup }: Aggregator, field: string, value: Value): SessionTest {
  const index = grouping.fields.indexOf(field);
  if (index < 0) {
    throw new RequestFault(
      'invalid',
      `"${setup.name}" does not group by "${field}"${didYouMean(field, grouping.fields)}`
    );
  }
  const text = textOf(value, field);
  return ({ keyTexts }) => keyTexts[index] === text;
}

function textOf(value: Value, field: string): string {
  try {
    return groupText(value, `"${field}"`);
  } catch (error) {
    throw new RequestFault('invalid', asRejection(error).message);
  }
}

function searchTest(aggregator: Aggregator, search: string): SessionTest {
  const number = localNumberOf(aggregator, search);
  if (Buffer.byteLength(search) === search.length) {
    // Making each key's texts would take most of the time.
    const wanted = Buffer.from(search.toLowerCase());
    return (session) => session.id === number || session.keyHolds(wanted);
  }
  const pattern = containing(search);
  return ({ keyTexts }) => keyTexts.some((text) => pattern.test(text));
}
