import { type FileLabel, piecesOf } from '../../decode/pieces';
import type { ReadOptions } from '../../decode/reading';
import type { CutPiece } from '../slices';

/** A file that can be read several times, with the same bytes each time. */
export interface FileSource extends FileLabel {
  bytes(): AsyncIterable<Uint8Array>;
  reading: ReadOptions;
}

/** The pieces of a file, with only the records whose index is from `from` to before `to`. */
export async function* piecesBetween(source: FileSource, from: number, to: number): AsyncGenerator<CutPiece> {
  let seen = 0;
  for await (const { file, events } of piecesOf(source.bytes(), source, source.reading)) {
    const { texts, lines } = events.records();
    const [start, end] = [Math.max(from - seen, 0), to - seen];
    yield { file, records: { texts: texts.slice(start, end), lines: lines.slice(start, end) } };
    seen += texts.length;
    if (seen >= to) {
      return;
    }
  }
}
