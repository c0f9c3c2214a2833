import { closeSync, createReadStream, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';

import { type Cost, runToEnd } from '../harness/child';
import { BATCH_SIZE } from '../harness/events';
import { chosen, options } from '../harness/options';
import { Profile } from '../harness/profile';
import { CSV, type Format, NDJSON, ZONE, linesOf } from '../harness/records';
import { type Row, type Suite, figure } from '../harness/report';
import { commandOf } from '../harness/served';
import { checkResults, expectedValues } from '../pipelines/check';
import { PRICED, definitionOfPipeline } from '../pipelines/pipelines';

const RECORDS = 3_000_000;

/** The machine's speed drifts, so the two take turns, and each one's best run counts. */
const RUNS = 3;

/** DuckDB is told the types, so it spends nothing on guessing them. Decimals this narrow are its quickest exact ones. */
const FILES = [
  {
    name: 'csv',
    format: CSV,
    source: (file: string) =>
      `read_csv('${file}', header = true, auto_detect = false, columns = { id: 'VARCHAR', time: 'TIMESTAMPTZ',
        customer: 'VARCHAR', type: 'VARCHAR', region: 'VARCHAR', path: 'VARCHAR', quantity: 'DECIMAL(9, 3)',
        price: 'DECIMAL(9, 4)' })`,
  },
  {
    name: 'ndjson',
    format: NDJSON,
    source: (file: string) =>
      `(SELECT time, customer, type, usage.* FROM read_ndjson('${file}', columns = { time: 'TIMESTAMPTZ',
        customer: 'VARCHAR', type: 'VARCHAR', usage: 'STRUCT(quantity DECIMAL(9, 3), price DECIMAL(9, 4))' }))`,
  },
];

function sqlOf(source: string, output: string): string {
  return `SET TimeZone = '${ZONE}';
    COPY (
      SELECT customer, type, value, { start: strftime(month AT TIME ZONE 'UTC', '%Y-%m-%dT%H:%M:%SZ') } AS meta
      FROM (SELECT customer, type, date_trunc('month', time) AS month, sum(quantity * price) AS value FROM ${source} GROUP BY ALL)
    ) TO '${output}' (FORMAT json)`;
}

function writeRecords(file: string, format: Format, batches: number): void {
  const descriptor = openSync(file, 'w');
  writeSync(descriptor, format.header);
  for (let batch = 0; batch < batches; batch += 1) {
    writeSync(descriptor, linesOf(format, batch));
  }
  closeSync(descriptor);
}

/** `weir run` against DuckDB: price each record, and sum by customer, type and month. Each process is timed whole. */
export const filesSuite: Suite = async (folder) => {
  const batches = Math.ceil((options.events ?? RECORDS) / BATCH_SIZE);
  const right = expectedValues(PRICED, batches * BATCH_SIZE);
  const [definition, output] = [join(folder, 'bench.json'), join(folder, 'results.ndjson')];
  writeFileSync(definition, definitionOfPipeline(PRICED));

  const checked = async (nodeArguments: string[], stdoutFile?: string): Promise<Cost> => {
    const cost = await runToEnd(nodeArguments, { stdoutFile });
    await checkResults(PRICED, createReadStream(output), right);
    rmSync(output);
    return cost;
  };

  const rows: Row[] = [];
  for (const { name, format, source } of chosen(FILES)) {
    const file = join(folder, `records.${name}`);
    writeRecords(file, format, batches);
    const weirRun = (checkout?: string): string[] => [commandOf(checkout), 'run', definition, file];
    const contenders = new Map([
      ['DuckDB', () => checked([join(__dirname, 'duckdb.mjs'), sqlOf(source(file), output)])],
      ['Weir', () => checked(weirRun(), output)],
    ]);
    if (options.against) {
      contenders.set('The other checkout', () => checked(weirRun(options.against), output));
    }

    const best = new Map<string, Cost>();
    for (let run = 0; run < RUNS; run += 1) {
      for (const [contender, time] of contenders) {
        const [cost, before] = [await time(), best.get(contender)];
        best.set(contender, before && before.cpuSeconds < cost.cpuSeconds ? before : cost);
      }
    }
    best.forEach(({ cpuSeconds, wallSeconds }, contender) =>
      rows.push({
        File: `${figure(batches * BATCH_SIZE)} records, ${name.toUpperCase()}`,
        Contender: contender,
        'Wall time': figure(wallSeconds, 's'),
        'CPU time': figure(cpuSeconds, 's'),
        'Against DuckDB, a CPU second': ((best.get('DuckDB')?.cpuSeconds ?? NaN) / cpuSeconds).toFixed(2),
      })
    );

    const profile = Profile.ifAsked(name);
    if (profile) {
      await checked([...profile.nodeArguments, ...weirRun()], output);
      profile.print();
    }
    rmSync(file);
  }
  return rows;
};
