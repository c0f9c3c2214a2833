import { CSV, CUSTOMERS, type Format, type UsageRecord, ZONE, customerName } from '../harness/records';
import type { Settings } from '../harness/served';

/** A definition, and the same work in plain code. Each result has its figure in `value`. */
export interface Pipeline {
  name: string;
  title: string;
  /** The share of `JSON.parse` that it should reach. */
  target: number;
  /** The aggregator that holds sessions at the end is "usage". */
  functions: Array<Settings & { name: string }>;
  format?: Format;
  /** Tables by name, as CSV. */
  tables?: Record<string, string>;
  /** What results are compared by, besides the customer. The values of results that share these are added up. */
  by: ReadonlyArray<'type' | 'month'>;
  /** The value of a group's records. */
  expected(records: UsageRecord[]): number;
  /** Those of one customer's records that are grouped. They are in the order in which they were sent. */
  kept?(records: UsageRecord[]): UsageRecord[];
  /** Only one request is under way, so that no batch overtakes another and makes its records late. */
  isOrdered?: boolean;
  /** By default months are those of the calendar. */
  monthStartMs?(record: UsageRecord): number;
  /** The relative error that the operation allows itself. */
  tolerance?: number;
}

export function definitionOfPipeline({ functions }: Pipeline): string {
  return JSON.stringify({
    name: 'bench',
    streams: [{ name: 'events', time: { field: 'time', zone: ZONE }, functions }],
  });
}

type Values = NonNullable<NonNullable<Settings['aggregate']>['values']>;

export function monthly(value: Values[string], groupBy = ['customer', 'type']): Pipeline['functions'][number] {
  return { name: 'usage', aggregate: { groupBy, period: 'month', values: { value } } };
}

export function sumOf<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + valueOf(item), 0);
}

function quantity(records: UsageRecord[]): number {
  return sumOf(records, (record) => record.quantityThousandths) / 1000;
}

function cost(records: UsageRecord[]): number {
  return sumOf(records, (record) => record.quantityThousandths * record.priceTenThousandths) / 1e7;
}

function standardDeviation(records: UsageRecord[]): number {
  const mean = quantity(records) / records.length;
  return Math.sqrt(sumOf(records, (record) => (record.quantityThousandths / 1000 - mean) ** 2) / (records.length - 1));
}

function percentile95(records: UsageRecord[]): number {
  const sorted = Float64Array.from(records, (record) => record.quantityThousandths / 1000).sort();
  const rank = 0.95 * (sorted.length - 1);
  const [below = NaN, above = below] = sorted.subarray(Math.floor(rank));
  return below + (above - below) * (rank % 1);
}

export function rateHundredths(customer: number): number {
  return 50 + (customer % 75);
}

/** CSV with some rows for each customer. */
export function tableOf(columns: string, rowsOf: (customer: number) => string[]): string {
  const rows = Array.from({ length: CUSTOMERS }, (_, at) => rowsOf(at).map((row) => `${customerName(at)},${row}\n`));
  return `customer,${columns}\n${rows.flat().join('')}`;
}

const BILLABLE = '^/v[0-9]+/(orders|invoices|objects)/[0-9]+$';
const BILLABLE_PATTERN = new RegExp(BILLABLE);
export const QUANTITY = { op: 'sum', field: 'usage.quantity' } as const;
const PRICING = { name: 'priced', map: { cost: 'usage.quantity * usage.price' } };
export const COST = monthly({ op: 'sum', field: 'cost' });
export const BY_TYPE_AND_MONTH = ['type', 'month'] as const;

/** Adding up results in floats is not exact. */
const ROUNDING = 1e-12;

export const SUM: Pipeline = {
  name: 'sum',
  title: 'A sum by two keys and month in a zone',
  target: 1,
  functions: [monthly(QUANTITY)],
  by: BY_TYPE_AND_MONTH,
  expected: quantity,
};

export const PRICED: Pipeline = {
  name: 'map',
  title: 'A decimal `map` and a sum',
  target: 0.8,
  functions: [PRICING, COST],
  by: BY_TYPE_AND_MONTH,
  expected: cost,
};

export const PIPELINES: Pipeline[] = [
  SUM,
  { ...SUM, name: 'csv', title: 'The same as CSV', format: CSV },
  PRICED,
  {
    name: 'stddev',
    title: '`stddev`',
    target: 0.8,
    functions: [monthly({ op: 'stddev', field: 'usage.quantity' })],
    by: BY_TYPE_AND_MONTH,
    expected: standardDeviation,
    tolerance: 1e-9,
  },
  {
    ...SUM,
    name: 'filter',
    title: 'A pattern filter and a sum',
    target: 0.6,
    functions: [{ name: 'billable', filter: `matches(path, "${BILLABLE}")` }, monthly(QUANTITY)],
    kept: (records) => records.filter(({ path }) => BILLABLE_PATTERN.test(path)),
  },
  {
    name: 'lookup',
    title: 'A `lookup`, `map` and sum',
    target: 0.6,
    functions: [
      { name: 'rated', lookup: { table: 'rates', by: 'customer', fields: ['rate'] } },
      { name: 'priced', map: { cost: 'usage.quantity * rate' } },
      COST,
    ],
    tables: { rates: tableOf('rate', (customer) => [`${rateHundredths(customer) / 100}`]) },
    by: BY_TYPE_AND_MONTH,
    expected: (records) => sumOf(records, (each) => each.quantityThousandths * rateHundredths(each.customer)) / 1e5,
  },
  {
    name: 'deduplicate',
    title: '`deduplicate`, `map` and sum',
    target: 0.5,
    functions: [{ name: 'once', deduplicate: { by: 'id' } }, PRICING, COST],
    by: BY_TYPE_AND_MONTH,
    expected: (records) => cost([...new Map(records.map((record) => [record.number, record])).values()]),
  },
  { ...SUM, name: 'none', title: 'No function', target: 0.5, functions: [], by: ['type'], tolerance: ROUNDING },
  {
    name: 'distinct',
    title: '`distinct`',
    target: 0.4,
    functions: [monthly({ op: 'distinct', field: 'path' }, ['customer'])],
    by: ['month'],
    expected: (records) => new Set(records.map(({ path }) => path)).size,
  },
  {
    name: 'percentile',
    title: '`percentile`',
    target: 0.4,
    functions: [monthly({ op: 'percentile', field: 'usage.quantity', p: 95 }, ['customer'])],
    by: ['month'],
    expected: percentile95,
    tolerance: 0.01,
  },
  {
    name: 'window',
    title: 'A count window and an aggregate',
    target: 0.25,
    functions: [
      { name: 'usage', window: { type: 'count', size: 50, partitionBy: 'customer' } },
      { name: 'summary', aggregate: { groupBy: 'customer', values: { value: QUANTITY }, close: { batchEnd: true } } },
    ],
    by: [],
    expected: quantity,
    tolerance: ROUNDING,
  },
  {
    name: 'script',
    title: 'A small script',
    target: 0.04,
    functions: [
      {
        name: 'usage',
        script: {
          groupBy: 'customer',
          code: `function onEvent(event, session) {
            session.data.events = (session.data.events ?? 0) + 1;
            session.data.value = (session.data.value ?? 0) + event.usage.quantity;
          }`,
        },
      },
    ],
    by: [],
    expected: quantity,
    tolerance: ROUNDING,
  },
];
