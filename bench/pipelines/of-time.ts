import { NDJSON, type UsageRecord } from '../harness/records';

import {
  BY_TYPE_AND_MONTH,
  COST,
  type Pipeline,
  QUANTITY,
  SUM,
  monthly,
  rateHundredths,
  sumOf,
  tableOf,
} from './pipelines';

const HOUR_MS = 3_600_000;
const CLOCKS_CHANGE_MS = Date.parse('2024-11-03T06:00Z');

/** Its UTC fields are what the clocks of the records' zone show. */
function localDate(timeMs: number): Date {
  return new Date(timeMs - (timeMs < CLOCKS_CHANGE_MS ? 4 : 5) * HOUR_MS);
}

function costAt(records: UsageRecord[], hundredths: (record: UsageRecord) => number): number {
  return sumOf(records, (record) => record.quantityThousandths * hundredths(record)) / 1e5;
}

/** Each raises the rates by a hundredth. */
const PRICE_DATES = ['2024-01-01T00:00:00Z', '2024-10-31T16:00:00Z', '2024-11-15T05:00:00Z'];
const PRICE_DATES_MS = PRICE_DATES.map(Date.parse);

function isPeak({ timeMs }: UsageRecord): boolean {
  const date = localDate(timeMs);
  return date.getUTCDay() % 6 !== 0 && date.getUTCHours() >= 8 && date.getUTCHours() < 20;
}

function billingDay(customer: number): number {
  return 1 + (customer % 31);
}

function billingStartMs({ customer, timeMs }: UsageRecord): number {
  for (let month = localDate(timeMs).getUTCMonth(); ; month -= 1) {
    const days = new Date(Date.UTC(2024, month + 1, 0)).getUTCDate();
    const midnightMs = Date.UTC(2024, month, Math.min(billingDay(customer), days));
    const startMs = midnightMs + (midnightMs + 4 * HOUR_MS < CLOCKS_CHANGE_MS ? 4 : 5) * HOUR_MS;
    if (startMs <= timeMs) {
      return startMs;
    }
  }
}

const DEADBAND = 100;

function beyondDeadband(records: UsageRecord[]): UsageRecord[] {
  let last = -Infinity;
  const inOrder = records.toSorted((one, other) => one.timeMs - other.timeMs);
  return inOrder.filter(({ quantityThousandths }) => {
    const passes = Math.abs(quantityThousandths - last) > 1000 * DEADBAND;
    last = passes ? quantityThousandths : last;
    return passes;
  });
}

/** The record with its quantity split over a list of three. */
function lineWithItems(record: UsageRecord): string {
  const third = Math.floor(record.quantityThousandths / 3);
  const items = [third, third, record.quantityThousandths - 2 * third].map((part) => `{"quantity":${part / 1000}}`);
  return NDJSON.lineOf(record).replace(/"usage":.*/, `"usage":[${items.join()}]}`);
}

export const PIPELINES_OF_TIME: Pipeline[] = [
  {
    name: 'dated',
    title: 'A dated `lookup`, `map` and sum',
    target: 0.5,
    functions: [
      { name: 'rated', lookup: { table: 'rates', by: 'customer', validFrom: 'since', fields: ['rate'] } },
      { name: 'priced', map: { cost: 'usage.quantity * rate' } },
      COST,
    ],
    tables: {
      rates: tableOf('since,rate', (customer) =>
        PRICE_DATES.map((since, rises) => `${since},${(rateHundredths(customer) + rises) / 100}`)
      ),
    },
    by: BY_TYPE_AND_MONTH,
    expected: (records) =>
      costAt(
        records,
        (each) => rateHundredths(each.customer) + PRICE_DATES_MS.findLastIndex((ms) => ms <= each.timeMs)
      ),
  },
  {
    name: 'peak',
    title: 'A price by `weekday` and `hour`, and a sum',
    target: 0.5,
    functions: [
      {
        name: 'priced',
        map: { cost: 'usage.quantity * (weekday(time) <= 5 and hour(time) >= 8 and hour(time) < 20 ? 0.3 : 0.12)' },
      },
      COST,
    ],
    by: BY_TYPE_AND_MONTH,
    expected: (records) => costAt(records, (record) => (isPeak(record) ? 30 : 12)),
  },
  {
    ...SUM,
    name: 'anchor',
    title: 'A `lookup`, and a sum by anchored month',
    target: 0.5,
    functions: [
      { name: 'joined', lookup: { table: 'customers', by: 'customer', fields: ['since'] } },
      {
        name: 'usage',
        aggregate: { groupBy: ['customer', 'type'], period: 'month', anchor: 'since', values: { value: QUANTITY } },
      },
    ],
    tables: { customers: tableOf('since', (customer) => [`2024-01-${String(billingDay(customer)).padStart(2, '0')}`]) },
    monthStartMs: billingStartMs,
  },
  {
    ...SUM,
    name: 'changes',
    title: '`changes` and a sum',
    target: 0.1,
    functions: [
      { name: 'moved', changes: { by: 'customer', field: 'usage.quantity', deadband: DEADBAND } },
      monthly(QUANTITY),
    ],
    isOrdered: true,
    kept: beyondDeadband,
  },
  {
    ...SUM,
    name: 'unnest',
    title: '`unnest` of three items, and a sum',
    target: 0.2,
    format: { ...NDJSON, lineOf: lineWithItems },
    functions: [{ name: 'items', unnest: 'usage' }, monthly({ op: 'sum', field: 'quantity' })],
  },
];
