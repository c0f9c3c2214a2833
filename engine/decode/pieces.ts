import { type Decoded, DecodedFile } from './decoded';
import { formatOf, type EventFormat } from './format';
import { EventReader, type Scan } from './reader';
import type { ReadOptions } from './reading';
import { copyOf, joined, NO_BYTES } from './text';

const ENOUGH_TO_TELL_FORMAT = 16;

export interface FileLabel {
  name: string;
  format?: EventFormat | undefined;
}

interface ScannedPiece {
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

/** As `EventReader.read`, but elsewhere: it is given the next pieces before it has answered. */
export type ScanAhead = (bytes: Uint8Array, last: boolean) => Promise<Scan>;

/** How many pieces those are. Their bytes must not change meanwhile. */
export const PIECES_AHEAD = 3;

type OpenAhead = (setup: { format: EventFormat; reading: ReadOptions }) => ScanAhead;

function openHere(format: EventFormat, reading: ReadOptions): ScanAhead {
  const reader = new EventReader(format, reading);
  return async (bytes, last) => reader.read(bytes, last);
}

async function* scansOf(
  source: AsyncIterable<Uint8Array>,
  { name, format: given }: FileLabel,
  reading: ReadOptions,
  openAhead: OpenAhead | undefined
): AsyncGenerator<ScannedPiece> {
  const scanning: Array<Promise<ScannedPiece>> = [];
  let opened: { format: EventFormat; read: ScanAhead } | undefined;
  let waiting = NO_BYTES;
  let bytes = 0;

  const take = (last: boolean): void => {
    const format = opened?.format ?? given ?? formatOf(name, waiting);
    opened ??= { format, read: openAhead?.({ format, reading }) ?? openHere(format, reading) };
    const soFar = bytes;
    const piece = opened.read(waiting, last).then((scan) => ({ format, scan, bytes: soFar }));
    // A failure is thrown in its turn.
    piece.catch(() => undefined);
    scanning.push(piece);
    waiting = NO_BYTES;
  };

  for await (const chunk of source) {
    bytes += chunk.length;
    waiting = joined([waiting, chunk]);
    if (bytes >= ENOUGH_TO_TELL_FORMAT) {
      take(false);
    } else {
      waiting = copyOf(waiting);
    }
    yield* scanning.splice(0, scanning.length - (openAhead ? PIECES_AHEAD : 0));
  }
  take(true);
  yield* scanning;
}

/** Reads a file a piece at a time. There is always a last piece, though it may hold nothing. */
export async function* piecesOf(
  source: AsyncIterable<Uint8Array>,
  label: FileLabel,
  reading: ReadOptions,
  openAhead?: OpenAhead
): AsyncGenerator<Piece> {
  let file: DecodedFile | undefined;
  for await (const { format, scan, bytes } of scansOf(source, label, reading, openAhead)) {
    file ??= new DecodedFile(format, reading);
    yield { file, events: file.take(scan), bytes };
  }
}
