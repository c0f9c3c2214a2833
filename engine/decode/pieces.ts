import type { WholeEvents } from '../batch/unreadable';

import { formatOf, type EventFormat } from './format';
import { EventReader } from './reader';
import type { Reading } from './reading';
import type { Records } from './syntax';

const ENOUGH_TO_TELL_FORMAT = 16;

export interface FileLabel {
  name: string;
  format?: EventFormat | undefined;
}

export interface CutPiece {
  format: EventFormat;
  reader: EventReader;
  records: Records;
  /** How much of the file has been read. */
  bytes: number;
}

export interface Piece extends CutPiece {
  batch: WholeEvents;
}

/** Cuts a file into records a piece at a time. There is always a last piece, though it may hold nothing. */
export async function* cutPieces(
  source: AsyncIterable<Uint8Array>,
  { name, format: given }: FileLabel,
  reading: Reading
): AsyncGenerator<CutPiece> {
  let opened: Pick<CutPiece, 'format' | 'reader'> | undefined;
  let waiting: Uint8Array = new Uint8Array();
  let bytes = 0;

  const take = (last: boolean): CutPiece => {
    const format = opened?.format ?? given ?? formatOf(name, waiting);
    opened ??= { format, reader: new EventReader(format, reading) };
    const records = opened.reader.cut(waiting, last);
    waiting = new Uint8Array();
    return { ...opened, records, bytes };
  };

  for await (const chunk of source) {
    bytes += chunk.length;
    waiting = waiting.length === 0 ? chunk : Uint8Array.from([...waiting, ...chunk]);
    if (bytes >= ENOUGH_TO_TELL_FORMAT) {
      yield take(false);
    }
  }
  yield take(true);
}

/** The pieces of a file, each with its events. */
export async function* piecesOf(
  source: AsyncIterable<Uint8Array>,
  label: FileLabel,
  reading: Reading
): AsyncGenerator<Piece> {
  for await (const piece of cutPieces(source, label, reading)) {
    yield { ...piece, batch: piece.reader.read(piece.records) };
  }
}
