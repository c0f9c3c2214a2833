import { z } from 'zod';

import { Rejection } from '../values/errors';
import type { ScriptOutcome, ScriptSession } from '../operators/script/sandbox';
import { isFields } from '../values/fields';
import { parseJson, stringifyJson } from '../values/json';
import { isNumeric } from '../values/numbers';
import type { Fields, Numeric } from '../values/value';

import { MAX_DATA_LENGTH, MAX_NESTING, MAX_RECORDS, MAX_RECORDS_LENGTH, MAX_TIME_LENGTH } from './limits';

export type Hook = 'onEvent' | 'onTimeout';

/** Runs the script's top level, and calls no hook. */
export const LOAD_REQUEST = '{"now":0}';

/** Data, records, their times, and the punctuation between them. */
const LONGEST_REPLY = MAX_DATA_LENGTH + MAX_RECORDS_LENGTH + (MAX_TIME_LENGTH + 5) * MAX_RECORDS;

const LATEST_DATE_MS = 8.64e15;

/** From here on, JavaScript writes a number with an exponent. */
const LARGEST_PLAIN_INTEGER = 1e21;

const fieldsSchema = z.custom<Fields>(isFields);

const replySchema = z.object({
  data: fieldsSchema,
  records: z.array(fieldsSchema).max(MAX_RECORDS),
  times: z
    .array(z.string().max(MAX_TIME_LENGTH).or(z.custom<Numeric>(isNumeric)).nullable())
    .max(MAX_RECORDS)
    .optional(),
  end: z.enum(['open', 'flush', 'discard']),
  timeoutAtMs: z.int().min(-LATEST_DATE_MS).max(LATEST_DATE_MS).nullish(),
});

/** A Decimal writes itself as text. So do the few ids beyond 2^53 that a double holds, to be like their neighbours. */
function idsAsText(_name: string, value: unknown): unknown {
  const size = typeof value === 'number' ? Math.abs(value) : 0;
  return size > Number.MAX_SAFE_INTEGER && size < LARGEST_PLAIN_INTEGER ? String(value) : value;
}

export function writeRequest(hook: Hook, args: Fields[], { key, data, meta }: ScriptSession, nowMs: number): string {
  const session = `{"key":${JSON.stringify(key)},"meta":${JSON.stringify(meta)},"data":${data}}`;
  return `{"hook":"${hook}","now":${nowMs},"args":${JSON.stringify(args, idsAsText)},"session":${session}}`;
}

/** Trusts nothing: a script can change the built-ins with which its reply is written. */
export function readReply(hook: Hook, json: string): ScriptOutcome {
  const reply = replySchema.safeParse(json.length <= LONGEST_REPLY ? parseOrNull(json) : null).data;
  if (!reply) {
    throw new Rejection(`${hook} failed: its outcome is unreadable; it must leave the built-in objects as they are`);
  }
  const { data, records, times, end, timeoutAtMs } = reply;
  if (![data, ...records].every((fields) => nestsWithin(fields, MAX_NESTING))) {
    throw new Rejection(`${hook} failed: session.data and records nest at most ${MAX_NESTING} levels deep`);
  }
  return { data: stringifyJson(data), records, times, end, timeoutAtMs };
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
