import type { EventFormat } from '../format';
import type { Scan } from '../reader';
import type { ReadOptions } from '../reading';

export interface ReaderSetup {
  format: EventFormat;
  reading: ReadOptions;
  maxRecords?: number | undefined;
}

/** One call of `EventReader.read`. A thread answers its requests in order. */
export interface ScanRequest extends ReaderSetup {
  /** The same for all pieces of a file. */
  reader: number;
  bytes: Uint8Array;
  last: boolean;
}

export type ScanReply =
  | { refusal: { status: number; message: string } }
  /** The text is a span of the request's bytes if they needed no change, since the asker has those already. */
  | { scan: Omit<Scan, 'text'>; text: Uint8Array | [start: number, end: number] };
