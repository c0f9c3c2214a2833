import type { RenamedValues } from '../results/renamed-values';
import type { LoadedResult } from '../results/storage';
import { isFields } from '../values/fields';
import { parseJson, stringifyJson } from '../values/json';
import type { Fields, Value } from '../values/value';

import type { Delivery, Refusals } from './connector';

/** Half of what Kafka takes in one batch by default. */
const MAX_BATCH_BYTES = 500_000;

export interface Owed extends Delivery {
  /** It had been set aside, and someone has asked to send it again. */
  isResend: boolean;
  /** Its place in release order, or among the resends. */
  number: number;
}

/** A result that no aggregator made gets `spareId`. An id of the event's own need not be unique, so it moves aside. */
export function deliveryOf(result: LoadedResult, spareId: string, renamed: RenamedValues): Delivery {
  const data = renamed.apply(result.data);
  const own = isFields(data.meta) ? data.meta : undefined;
  if (typeof own?.id === 'string' && typeof own.function === 'string' && typeof own.firstEventAt === 'string') {
    return { id: own.id, data, json: data === result.data ? result.json : stringifyJson(data) };
  }
  const original = own ? own.id : data.meta;
  const stamped = { ...data, meta: { ...own, id: spareId, ...(original === undefined ? {} : { original }) } };
  return { id: spareId, data: stamped, json: stringifyJson(stamped) };
}

/** `json` is that of an earlier delivery, and so has its id. */
export function redeliveryOf(json: string, renamed: RenamedValues): Delivery {
  const data = renamed.apply(parseJson(json) as Fields);
  return { id: (data.meta as Fields).id as string, data, json: stringifyJson(data) };
}

export function refusalsOf(results: readonly Delivery[], reasonAt: (index: number) => string | undefined): Refusals {
  return new Map(
    results.flatMap((result, index) => {
      const reason = reasonAt(index);
      return reason === undefined ? [] : [[result, reason] as const];
    })
  );
}

export function* batchesOf(results: readonly Owed[], size: number): Generator<Owed[]> {
  let batch: Owed[] = [];
  let bytes = 0;
  for (const result of results) {
    const length = Buffer.byteLength(result.json);
    if (batch.length >= size || (batch.length > 0 && bytes + length > MAX_BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(result);
    bytes += length;
  }
  if (batch.length > 0) {
    yield batch;
  }
}

/** A field's value as a key or a part of a topic. */
export function textOf(value: Value | undefined): string {
  return typeof value === 'string' ? value : stringifyJson(value ?? null);
}
