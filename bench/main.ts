import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';

import { Argument, program } from 'commander';

import { changesSuite } from './changes';
import { filesSuite } from './files/suite';
import { fillingSuite } from './filling';
import { type Options, options } from './harness/options';
import { type Suite, markdownTable } from './harness/report';
import { historySuite } from './history';
import { ingestSuite } from './ingest/suite';
import { weir } from './ingest/weir';
import { interfacesSuite } from './interfaces/suite';
import { flinkOnHeap, flinkOnRocksDb, flinkSql } from './jvm/flink';
import { kafkaStreams } from './jvm/kafka-streams';
import { keptSuite } from './kept';
import { idsSuite } from './operations/ids';
import { latencySuite } from './operations/latency';
import { millionSuite } from './operations/million';
import { pagingSuite } from './operations/paging';
import { panelSuite } from './operations/panel';
import { recomputeSuite } from './operations/recompute';
import { scalingSuite } from './operations/scaling';
import { searchSuite } from './operations/search';
import { soakSuite } from './operations/soak';
import { pipelinesSuite } from './pipelines/suite';
import { revisionsSuite } from './revisions';
import { sendersSuite } from './senders/suite';
import { readingsSuite } from './time/readings';
import { silenceSuite } from './time/silence';
import { slidingSuite } from './time/sliding';
import { topologySuite } from './topology';

const SUITES: Record<string, Suite> = {
  ingest: ingestSuite(weir, kafkaStreams, flinkOnHeap, flinkOnRocksDb),
  peers: ingestSuite(weir, flinkOnHeap),
  durable: ingestSuite(weir),
  pipelines: pipelinesSuite,
  hopping: slidingSuite(flinkSql, flinkOnHeap),
  sliding: slidingSuite(),
  readings: readingsSuite,
  silence: silenceSuite,
  files: filesSuite,
  interfaces: interfacesSuite,
  senders: sendersSuite,
  million: millionSuite,
  ids: idsSuite,
  kept: keptSuite,
  latency: latencySuite,
  paging: pagingSuite,
  search: searchSuite,
  panel: panelSuite,
  revisions: revisionsSuite,
  changes: changesSuite,
  recompute: recomputeSuite,
  scaling: scalingSuite,
  soak: soakSuite,
  topology: topologySuite,
  filling: fillingSuite,
  history: historySuite,
};

/** `peers` is the part of `ingest` with the quickest peer, `durable` the part that needs no Java, and `sliding` that of `hopping`. */
const BY_DEFAULT = Object.keys(SUITES).filter((name) => !['peers', 'durable', 'sliding'].includes(name));

async function run(names: string[], given: Partial<Options>): Promise<void> {
  Object.assign(options, given);
  console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}`);
  const chosen = names.length === 0 ? BY_DEFAULT : names;
  for (const [name, suite] of Object.entries(SUITES).filter(([each]) => chosen.includes(each))) {
    const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
    const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    process.once('exit', remove);
    console.log(`\n## ${name}\n\n${markdownTable(await suite(folder))}`);
    remove();
  }
}

// Only an orderly exit removes the files and ends the child processes.
process.once('SIGINT', () => process.exit(1)).once('SIGTERM', () => process.exit(1));

void program
  .addArgument(
    new Argument('[suites...]', 'by default all but peers, durable and sliding').choices(Object.keys(SUITES))
  )
  .option('--only <rows>', 'the rows to run, with commas between them', (names) => names.split(','))
  .option('--events <number>', 'how many events a row times', Number)
  .option('--profile <folder>', 'write CPU profiles of the engine there, and print their top')
  .option('--checkout <folder>', 'measure this built checkout of Weir in place of the present one')
  .option('--against <folder>', 'measure this built checkout too')
  .action(run)
  .parseAsync();
