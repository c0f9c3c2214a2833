import type { EventCall, ScriptAnswer, ScriptSession } from '../operators/script/sandbox';
import { Rejection } from '../values/errors';
import { isFields } from '../values/fields';
import { parseJson, stringifyJson } from '../values/json';
import { isNumeric } from '../values/numbers';
import type { Fields, Value } from '../values/value';

import { MAX_DATA_LENGTH, MAX_NESTING, MAX_RECORDS, MAX_RECORDS_LENGTH, MAX_TIME_LENGTH } from './limits';

export type Hook = 'onEvent' | 'onTimeout';

/** Runs the script's top level, and calls no hook. */
export const LOAD_REQUEST = '[0]';

/** Data, records, their times, and the punctuation between them. */
const LONGEST_REPLY = MAX_DATA_LENGTH + MAX_RECORDS_LENGTH + (MAX_TIME_LENGTH + 5) * MAX_RECORDS;

const LATEST_DATE_MS = 8.64e15;

/** From here on, JavaScript writes a number with an exponent. */
const LARGEST_PLAIN_INTEGER = 1e21;

/** A number with an exponent, or with so many digits that a double may alter it. It may also match inside text. */
const UNUSUAL_NUMBER = /[:,[]\s*-?\d(?:[\d.]{15}|[\d.]{0,14}[eE])/;

const NO_RECORDS: readonly Fields[] = [];

/** A Decimal writes itself as text. So do the few ids beyond 2^53 that a double holds, to be like their neighbours. */
function idsAsText(_name: string, value: unknown): unknown {
  const size = typeof value === 'number' ? Math.abs(value) : 0;
  return size > Number.MAX_SAFE_INTEGER && size < LARGEST_PLAIN_INTEGER ? String(value) : value;
}

/** `[now, key, data, event]`, with no event for `onTimeout`. */
export function writeRequest(call: ScriptSession | EventCall, nowMs: number): string {
  if (!('event' in call)) {
    return `[${nowMs},${call.key},${call.data}]`;
  }
  const event = UNUSUAL_NUMBER.test(call.event) ? JSON.stringify(parseJson(call.event), idsAsText) : call.event;
  return `[${nowMs},${call.key},${call.data},${event}]`;
}

/**
 * A reply is `[data, records, times, end, timeoutAtMs?]`, and nothing in it is trusted: a script can change the built-ins
 * with which it is written. From a hook that only changed the data it is that object alone, as `stringify` wrote it.
 */
export function readReply(hook: Hook, json: string): ScriptAnswer {
  if (json.startsWith('{')) {
    const isShallow = json.length <= 2 * MAX_NESTING || nestsWithin(JSON.parse(json), MAX_NESTING);
    return isShallow ? { data: json, records: NO_RECORDS, end: 'open', timeoutAtMs: undefined } : nestsTooDeep(hook);
  }
  const reply = json.length <= LONGEST_REPLY ? parseOrNull(json) : null;
  const [data, records, times, end, timeoutAtMs] = Array.isArray(reply) ? (reply as unknown[]) : [];
  if (
    !isFields(data) ||
    !isListOf(records, isFields) ||
    !(times === null || isListOf(times, isTime)) ||
    !(end === 'open' || end === 'flush' || end === 'discard') ||
    !isTimeout(timeoutAtMs)
  ) {
    return new Rejection(`${hook} failed: its outcome is unreadable; it must leave the built-in objects as they are`);
  }
  return nestsWithin([data, ...records], MAX_NESTING + 1)
    ? { data: stringifyJson(data), records, times: times ?? undefined, end, timeoutAtMs }
    : nestsTooDeep(hook);
}

function isListOf<Item>(list: unknown, isItem: (item: unknown) => item is Item): list is Item[] {
  return Array.isArray(list) && list.length <= MAX_RECORDS && list.every(isItem);
}

function isTime(time: unknown): time is Value {
  return typeof time === 'string' ? time.length <= MAX_TIME_LENGTH : time === null || isNumeric(time);
}

function isTimeout(atMs: unknown): atMs is number | null | undefined {
  return atMs === undefined || atMs === null || (Number.isInteger(atMs) && Math.abs(atMs as number) <= LATEST_DATE_MS);
}

function nestsTooDeep(hook: Hook): Rejection {
  return new Rejection(`${hook} failed: session.data and records nest at most ${MAX_NESTING} levels deep`);
}

function parseOrNull(json: string): unknown {
  try {
    return parseJson(json);
  } catch {
    return null;
  }
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) {
    return true;
  }
  return levels > 0 && Object.values(value).every((inner) => nestsWithin(inner, levels - 1));
}
