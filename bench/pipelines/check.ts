import { equal, ok } from 'node:assert/strict';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

import { CUSTOMERS, type UsageRecord, customerName, monthStartMs, recordAt } from '../harness/records';

import type { Pipeline } from './pipelines';

/** A result, or with no function an event. */
interface Outcome {
  customer: string;
  type?: string;
  value?: number | string | null;
  usage?: { quantity: number };
  meta?: { start: string };
}

export type Values = Map<string, number>;

function groupOf({ by }: Pipeline, customer: string, type: string | undefined, monthMs: number): string {
  return `${customer} ${by.includes('type') ? type : ''} ${by.includes('month') ? monthMs : ''}`;
}

/** What the first `count` records must give, by group. It shares no code with the engine. */
export function expectedValues(pipeline: Pipeline, count: number): Values {
  const indexesByCustomer = Array.from({ length: CUSTOMERS }, (): number[] => []);
  for (let index = 0; index < count; index += 1) {
    indexesByCustomer[recordAt(index).customer]?.push(index);
  }
  const values: Values = new Map();
  indexesByCustomer.forEach((indexes, customer) => {
    const name = customerName(customer);
    const groups = new Map<string, UsageRecord[]>();
    const sent = indexes.map(recordAt);
    for (const record of pipeline.kept?.(sent) ?? sent) {
      const group = groupOf(pipeline, name, record.type, (pipeline.monthStartMs ?? monthStartMs)(record));
      (groups.get(group) ?? groups.set(group, []).get(group))?.push(record);
    }
    groups.forEach((records, group) => values.set(group, pipeline.expected(records)));
  });
  return values;
}

/** Throws unless the results, as NDJSON, have the expected values and no others. */
export async function checkResults(pipeline: Pipeline, results: Readable, expected: Values): Promise<void> {
  const values: Values = new Map();
  for await (const line of createInterface(results)) {
    const { customer, type, usage, value = usage?.quantity, meta } = JSON.parse(line) as Outcome;
    const group = groupOf(pipeline, customer, type, Date.parse(meta?.start ?? ''));
    values.set(group, (values.get(group) ?? 0) + Number(value ?? NaN));
  }
  equal(values.size, expected.size, `${pipeline.name}: ${values.size} groups, not ${expected.size}`);
  for (const [group, right] of expected) {
    const value = values.get(group) ?? Infinity;
    const isRight = Object.is(value, right) || Math.abs(value - right) <= (pipeline.tolerance ?? 0) * right;
    ok(isRight, `${pipeline.name}: ${group} is ${value}, not ${right}`);
  }
}
