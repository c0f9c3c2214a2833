import { BATCH_SIZE, scrambled } from './events';

export const CUSTOMERS = 5000;
export const ZONE = 'America/New_York';

const TYPES = ['api.request', 'storage.write', 'egress'];
const REGIONS = ['eu-west', 'eu-central', 'us-east', 'ap-south'];
const RESOURCES = ['orders', 'invoices', 'objects', 'users', 'search', 'health'];

/** The first record is a day before a month ends in the zone, and four before its clocks change. */
const FIRST_MS = Date.parse('2024-10-31T00:00-04:00');
const MONTH_STARTS_MS = ['2024-10-01T00:00-04:00', '2024-11-01T00:00-04:00', '2024-12-01T00:00-05:00'].map(Date.parse);
const LATEST_MS = Date.parse('2024-12-31T00:00-05:00');
const MAX_DELAY_MS = 120_000;
const REPEATS_ONE_IN = 50;

/** A usage record. Its decimals are whole numbers here, so that a check needs no decimal arithmetic. */
export interface UsageRecord {
  /** A repeat has the number of the record that it repeats. */
  number: number;
  timeMs: number;
  customer: number;
  type: string;
  region: string;
  path: string;
  quantityThousandths: number;
  priceTenThousandths: number;
}

export interface Format {
  contentType: string;
  header: string;
  lineOf(record: UsageRecord): string;
}

function draw(number: number, field: number, below: number): number {
  return scrambled(scrambled(number) + Math.imul(field, 0x9e3779b9)) % below;
}

/** Always the same for an index. Records are a second apart but up to two minutes late, and one in fifty is sent again. */
export function recordAt(index: number): UsageRecord {
  const number = draw(index, 1, REPEATS_ONE_IN) === 0 ? Math.max(0, index - 1 - draw(index, 2, 5000)) : index;
  return {
    number,
    timeMs: FIRST_MS + ((number * 1000) % (LATEST_MS - FIRST_MS)) - draw(number, 3, MAX_DELAY_MS),
    customer: draw(number, 4, CUSTOMERS),
    type: TYPES[draw(number, 5, TYPES.length)] ?? '',
    region: REGIONS[draw(number, 6, REGIONS.length)] ?? '',
    path: `/v${1 + draw(number, 7, 2)}/${RESOURCES[draw(number, 8, RESOURCES.length)]}/${draw(number, 9, 250)}`,
    quantityThousandths: 1 + draw(number, 10, 500_000),
    priceTenThousandths: 1 + draw(number, 11, 2500),
  };
}

export function customerName(customer: number): string {
  return `cus_${scrambled(customer + 1).toString(36)}`;
}

export function monthStartMs({ timeMs }: UsageRecord): number {
  return MONTH_STARTS_MS.findLast((startMs) => startMs <= timeMs) ?? NaN;
}

function idOf({ number }: UsageRecord): string {
  return `evt_${scrambled(number).toString(36).padStart(7, '0')}${scrambled(~number).toString(36).padStart(7, '0')}`;
}

export const NDJSON: Format = {
  contentType: 'application/x-ndjson',
  header: '',
  lineOf: (record) =>
    `{"id":"${idOf(record)}","time":"${new Date(record.timeMs).toISOString()}","customer":"${customerName(record.customer)}",` +
    `"type":"${record.type}","region":"${record.region}","path":"${record.path}",` +
    `"usage":{"quantity":${record.quantityThousandths / 1000},"price":${record.priceTenThousandths / 10_000}}}\n`,
};

export const CSV: Format = {
  contentType: 'text/csv',
  header: 'id,time,customer,type,region,path,usage.quantity,usage.price\n',
  lineOf: (record) =>
    `${idOf(record)},${new Date(record.timeMs).toISOString()},${customerName(record.customer)},${record.type},` +
    `${record.region},${record.path},${record.quantityThousandths / 1000},${record.priceTenThousandths / 10_000}\n`,
};

/** The lines of one batch of records, with no header. */
export function linesOf(format: Format, batch: number): string {
  let lines = '';
  for (let index = batch * BATCH_SIZE; index < (batch + 1) * BATCH_SIZE; index += 1) {
    lines += format.lineOf(recordAt(index));
  }
  return lines;
}
