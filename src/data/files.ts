import { CONTENT_TYPES, formatOf } from '../../engine/decode/format';

export const DATA_FILES = '.csv,.tsv,.txt,.json,.ndjson,.jsonl';

const PIECE_BYTES = 256 * 1024;

async function pieceOf(file: File, start: number): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(start, start + PIECE_BYTES).arrayBuffer());
}

/** A piece at a time, so that a file can be larger than memory and the page stays responsive. */
export async function* bytesOf(file: File): AsyncGenerator<Uint8Array> {
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    yield await pieceOf(file, start);
  }
}

export async function contentTypeOf(file: File): Promise<string> {
  return CONTENT_TYPES[formatOf(file.name, await pieceOf(file, 0))];
}
