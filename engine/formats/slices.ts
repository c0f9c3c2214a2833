import type { DecodedFile, Records } from '../decode/decoded';
import { CONTENT_TYPES } from '../decode/format';

// Version 0.1 numbered its slices by these bounds, and what it sent of a file is known only by those numbers.
const SLICE_EVENTS = 5000;
const SLICE_LENGTH = 1024 * 1024;

/** Some records of a file. */
export interface CutPiece {
  file: DecodedFile;
  records: Records;
}

export interface Slice extends Records {
  body: string;
  contentType: string;
}

export function sliceOf({ file }: CutPiece, { texts, lines }: Records): Slice {
  return { body: file.assemble(texts), contentType: `${CONTENT_TYPES[file.format]}; charset=utf-8`, texts, lines };
}

/** Cuts a file into requests. Rows go as they are written, so the engine reads them, and keeps those it cannot. */
export async function* slicesOf(pieces: AsyncIterable<CutPiece>): AsyncGenerator<Slice> {
  let records: Records = { texts: [], lines: [] };
  let length = 0;
  let latest: CutPiece | undefined;
  for await (latest of pieces) {
    for (const [index, text] of latest.records.texts.entries()) {
      records.texts.push(text);
      records.lines.push(latest.records.lines[index] ?? 0);
      length += text.length;
      if (records.texts.length === SLICE_EVENTS || length >= SLICE_LENGTH) {
        yield sliceOf(latest, records);
        records = { texts: [], lines: [] };
        length = 0;
      }
    }
  }
  if (latest && records.texts.length > 0) {
    yield sliceOf(latest, records);
  }
}
