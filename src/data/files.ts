import { toBase64 } from '@exodus/bytes/base64.js';

import { type ByteRanges, inMebibytes } from '../../engine/decode/containers/container';
import { declaredFormatOf } from '../../engine/decode/containers/kinds';
import type { FileLabel } from '../../engine/decode/pieces';
import type { EncodedTable } from '../../engine/model/api/edits';
import { MAX_BODY_BYTES } from '../../engine/model/api/events';

export const DATA_FILES = '.csv,.tsv,.txt,.json,.ndjson,.jsonl,.gz,.parquet,.xlsx,.xlsm';

const PIECE_BYTES = 256 * 1024;

async function rangeOf(file: File, start: number, end: number): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(start, end).arrayBuffer());
}

/** A piece at a time, so that a file can be larger than memory and the page stays responsive. */
export async function* bytesOf(file: File): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    yield await rangeOf(file, start, start + PIECE_BYTES);
  }
}

export function rangesOf(file: File): ByteRanges {
  return { size: file.size, read: (start, end) => rangeOf(file, start, end) };
}

export function labelOf(file: File): FileLabel {
  return { name: file.name, ranges: () => rangesOf(file) };
}

export function encodedTable({ bytes, ...table }: Omit<EncodedTable, 'base64'> & { bytes: Uint8Array }): EncodedTable {
  return { ...table, base64: toBase64(bytes) };
}

/** Under the file's name. Throws if it is too large, or of a kind that is not read. */
export async function readTableFile(file: File): Promise<EncodedTable> {
  if (file.size > MAX_BODY_BYTES) {
    throw new Error(`A table takes at most ${inMebibytes(MAX_BODY_BYTES)}.`);
  }
  const bytes = await rangeOf(file, 0, file.size);
  return encodedTable({ name: file.name, bytes, format: await declaredFormatOf(file.name, bytes) });
}
