import { type Decoded, DecodedFile } from './decoded';
import { formatOf, type EventFormat } from './format';
import { EventReader, type Scan } from './reader';
import type { Reading } from './reading';
import { copyOf, joined, NO_BYTES } from './text';

const ENOUGH_TO_TELL_FORMAT = 16;

export interface FileLabel {
  name: string;
  format?: EventFormat | undefined;
}

export interface ScannedPiece {
  format: EventFormat;
  scan: Scan;
  /** How much of the file has been read. */
  bytes: number;
}

export interface Piece {
  file: DecodedFile;
  events: Decoded;
  bytes: number;
}

/** Reads a file a piece at a time. There is always a last piece, though it may hold nothing. */
export async function* scansOf(
  source: AsyncIterable<Uint8Array>,
  { name, format: given }: FileLabel,
  reading: Reading
): AsyncGenerator<ScannedPiece> {
  let format = given;
  let reader: EventReader | undefined;
  let waiting = NO_BYTES;
  let bytes = 0;

  const take = (last: boolean): ScannedPiece => {
    format ??= formatOf(name, waiting);
    const scan = (reader ??= new EventReader(format, reading)).read(waiting, last);
    waiting = NO_BYTES;
    return { format, scan, bytes };
  };

  for await (const chunk of source) {
    bytes += chunk.length;
    waiting = joined([waiting, chunk]);
    if (bytes >= ENOUGH_TO_TELL_FORMAT) {
      yield take(false);
    } else {
      waiting = copyOf(waiting);
    }
  }
  yield take(true);
}

export async function* piecesFrom(scans: AsyncIterable<ScannedPiece>, reading: Reading): AsyncGenerator<Piece> {
  let file: DecodedFile | undefined;
  for await (const { format, scan, bytes } of scans) {
    file ??= new DecodedFile(format, reading);
    yield { file, events: file.take(scan), bytes };
  }
}

/** The pieces of a file, each with its events. */
export function piecesOf(source: AsyncIterable<Uint8Array>, label: FileLabel, reading: Reading): AsyncGenerator<Piece> {
  return piecesFrom(scansOf(source, label, reading), reading);
}
