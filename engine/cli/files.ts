import { createReadStream, createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

import type { ByteRanges } from '../decode/containers/container';
import { declaredFormatOf } from '../decode/containers/kinds';
import { unpackWhole, type WholeFile, type WholeText } from '../decode/containers/whole';
import { MAX_DEFINITION_BYTES } from '../decode/limits';
import type { ReadOptions } from '../decode/reading';
import { copyOf, decodeText } from '../decode/text';
import { readDefinition } from '../formats/definition';
import { MAX_BODY_BYTES } from '../model/api/events';
import { Problem } from '../model/api/problem';
import type { SolutionDefinition } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';

import { concerning } from './failure';

export const STANDARD_INPUT = '-';

/** Few enough to stay in the processor's cache from being read to being scanned. */
const PIECE_BYTES = 256 * 1024;
const LINE_END = 0x0a;

export function displayName(file: string): string {
  return file === STANDARD_INPUT ? 'standard input' : file;
}

/** `length` stops a file that is still growing where it was. */
export function bytesOf(file: string, length = Infinity): AsyncIterable<Buffer> {
  return file === STANDARD_INPUT
    ? process.stdin
    : createReadStream(file, { highWaterMark: PIECE_BYTES, end: Math.max(length - 1, 0) });
}

/**
 * The same for a reader of events, which is done with a piece before it asks for more than `ahead` others. So the same
 * few buffers serve for all, and a piece ends with a line where it can, which spares the reader a copy.
 */
export async function* fleetingBytesOf(file: string, { length = Infinity, ahead = 0 } = {}): AsyncGenerator<Buffer> {
  if (file === STANDARD_INPUT) {
    return yield* bytesOf(file);
  }
  const handle = await open(file);
  try {
    const spare = Array.from({ length: ahead }, () => Buffer.allocUnsafe(PIECE_BYTES));
    let piece = Buffer.allocUnsafe(PIECE_BYTES);
    for (let left = length, kept = 0, bytesRead = 1; bytesRead > 0; left -= bytesRead) {
      ({ bytesRead } = await handle.read(piece, kept, Math.min(PIECE_BYTES - kept, left)));
      const filled = kept + bytesRead;
      const end = piece.subarray(0, filled).lastIndexOf(LINE_END) + 1 || filled;
      yield piece.subarray(0, end);
      spare.push(piece);
      const next = spare.shift() as typeof piece;
      kept = piece.copy(next, 0, end, filled);
      piece = next;
    }
  } finally {
    await handle.close();
  }
}

/** A pipe can be read only once, so its bytes are copied to a file that goes when the command ends. */
export async function rereadable(file: string, bytes: () => AsyncIterable<Uint8Array>): Promise<string> {
  if (file !== STANDARD_INPUT && (await stat(file)).isFile()) {
    return file;
  }
  const folder = mkdtempSync(path.join(tmpdir(), 'weir-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  const copy = path.join(folder, 'input');
  async function* lasting(): AsyncGenerator<Uint8Array> {
    for await (const piece of bytes()) {
      yield copyOf(piece);
    }
  }
  await pipeline(lasting(), createWriteStream(copy));
  return copy;
}

export async function rangesOf(file: string): Promise<ByteRanges> {
  const read = async (start: number, end: number): Promise<Uint8Array> => {
    const handle = await open(file);
    try {
      const bytes = Buffer.allocUnsafeSlow(end - start);
      return bytes.subarray(0, (await handle.read(bytes, 0, bytes.length, start)).bytesRead);
    } finally {
      await handle.close();
    }
  };
  return { size: (await stat(file)).size, read };
}

async function readWhole(file: string, maxBytes: number, what: string): Promise<Buffer> {
  const bytes = await buffer(bytesOf(file, maxBytes + 1));
  if (bytes.length > maxBytes) {
    throw new Problem(413, `${what} is at most ${maxBytes / 1024} KiB`);
  }
  return bytes;
}

class NeedsSandbox extends Error {}

const NO_SANDBOX: Sandbox = {
  compile() {
    throw new NeedsSandbox();
  },
};

let loadingSandbox: Promise<Sandbox> | undefined;

interface CheckedDefinition {
  text: string;
  definition: SolutionDefinition;
  sandbox: Sandbox;
}

/** The sandbox is slow to start, so it is loaded only once a definition turns out to need it. */
export async function checkDefinition(text: string): Promise<CheckedDefinition> {
  try {
    return { text, definition: readDefinition(text, NO_SANDBOX).definition, sandbox: NO_SANDBOX };
  } catch (error) {
    if (!(error instanceof NeedsSandbox)) {
      throw error;
    }
  }
  const sandbox = await (loadingSandbox ??= import('../sandbox/quickjs').then(({ loadSandbox }) => loadSandbox()));
  return { text, definition: readDefinition(text, sandbox).definition, sandbox };
}

export function loadDefinition(file: string): Promise<CheckedDefinition> {
  return concerning(displayName(file), async () =>
    checkDefinition(decodeText(await readWhole(file, MAX_DEFINITION_BYTES, 'a definition')))
  );
}

/** A file as it is, for an engine to read. */
export async function loadRowsFile(file: string, what = 'a table'): Promise<WholeFile> {
  const body = await readWhole(file, MAX_BODY_BYTES, what);
  return { body, format: await declaredFormatOf(file, body) };
}

export async function loadRowsText(file: string, reading: ReadOptions, what?: string): Promise<WholeText> {
  return unpackWhole(await loadRowsFile(file, what), reading, MAX_BODY_BYTES);
}
