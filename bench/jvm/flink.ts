import type { Contender } from '../ingest/contender';

import { type Program, runJava } from './java';

const FLINK: Program = { mainClass: 'weir.bench.flink.FlinkContender', rocksDbJar: 'frocksdbjni.jar' };

export const flinkOnHeap: Contender = {
  name: 'Flink, heap',
  measuresOnly: { sliding: 600_000 },
  run: (workload) => runJava(FLINK, workload, 'hashmap'),
};

export const flinkSql: Contender = {
  name: 'Flink SQL, heap',
  run: (workload) => runJava(FLINK, workload, 'hashmap', 'sql'),
};

export const flinkOnRocksDb: Contender = {
  name: 'Flink, RocksDB',
  measuresOnly: { idle: 500_000 },
  run: (workload) => runJava(FLINK, workload, 'rocksdb'),
};
