import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { Child } from '../harness/child';
import { type Run, type Workload, follow } from '../ingest/contender';

const TARGET = join(__dirname, 'target');

export const ERRORS_ONLY = '-Dorg.slf4j.simpleLogger.defaultLogLevel=error';

/** The collector that favours throughput, and a fixed heap, so that no full collection is spent on growing it. */
const JAVA_OPTIONS = ['-XX:+UseParallelGC', '-Xms3g', '-Xmx3g', ERRORS_ONLY];

export interface Program {
  mainClass: string;
  /** Kafka Streams and Flink each have a build of RocksDB, with the same class names. Its own must come first. */
  rocksDbJar: string;
}

let isBuilt = false;

function build(): void {
  if (!isBuilt) {
    execFileSync('mvn', ['--batch-mode', '--quiet', 'compile'], { cwd: __dirname, stdio: ['ignore', 2, 2] });
    isBuilt = true;
  }
}

export async function inNewFolder<Outcome>(
  parent: string,
  work: (folder: string) => Promise<Outcome>
): Promise<Outcome> {
  const folder = mkdtempSync(join(parent, 'jvm-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs a program of src/ with no state from an earlier run. */
export function runJava({ mainClass, rocksDbJar }: Program, workload: Workload, ...args: string[]): Promise<Run> {
  build();
  const classPath = ['classes', `lib/${rocksDbJar}`, 'lib/*'].map((part) => join(TARGET, part)).join(delimiter);
  return inNewFolder(workload.folder, (folder) => {
    const options = [...JAVA_OPTIONS, `-Djava.io.tmpdir=${folder}`, '-cp', classPath];
    return follow(new Child('java', [...options, mainClass, JSON.stringify({ ...workload, folder }), ...args]));
  });
}
