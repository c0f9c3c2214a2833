import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';

import type { EventFormat } from '../decode/format';
import type { ReadOptions } from '../decode/reading';
import type { FileSource } from '../formats/sending/source';
import { type Survey, surveyFile } from '../formats/sending/survey';

import { bytesOf, fleetingBytesOf, STANDARD_INPUT } from './files';
import { clearProgress, counted, startProgress } from './terminal';

/** A pipe can be read only once, so it is copied to a file that goes when the command ends. */
async function rereadable(file: string): Promise<string> {
  if (file !== STANDARD_INPUT && (await stat(file)).isFile()) {
    return file;
  }
  const folder = mkdtempSync(path.join(tmpdir(), 'weir-send-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const copy = path.join(folder, 'input');
  await pipeline(bytesOf(file), createWriteStream(copy));
  return copy;
}

/** Reads a file through. What is added to it from now on is left for the next send. */
export async function checkFile(
  name: string,
  { format, wholeLines }: { format?: EventFormat; wholeLines?: boolean },
  reading: ReadOptions
): Promise<Survey & { source: FileSource }> {
  const file = await rereadable(name);
  const { size } = await stat(file);
  const source = { name, format, reading, bytes: () => fleetingBytesOf(file, { length: size }) };
  const showProgress = startProgress('Checking', size);
  const survey = await surveyFile(source, {
    wholeLines,
    baseName: file === name ? path.basename(name) : undefined,
    onProgress: (bytes, events) => showProgress(bytes, counted(events, 'event')),
  });
  clearProgress();
  return { ...survey, source };
}
