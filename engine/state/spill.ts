/** Bytes that would not fit in memory. They end with the process, so the log must have them too. */
export interface SpillFile {
  /** Returns false, having added nothing, if the disk does not take them. */
  append(bytes: Uint8Array): boolean;
  /** Fills `into` with what lies at that offset. */
  read(offset: number, into: Uint8Array): void;
  close(): void;
}

/** Where a journal puts its cold state. Unlike the store it is synchronous, so an operator can read it for any row. */
export interface SpillSpace {
  /** How much a journal gathers in memory before it writes. */
  readonly spillAboveBytes: number;
  create(): SpillFile;
}

interface Spillable {
  spillTo(spillSpace: SpillSpace): void;
}

/** Comes before a journal is recovered. One that is offered none keeps everything in memory. */
export function offerSpillSpace(journal: object, spillSpace: SpillSpace): void {
  (journal as Partial<Spillable>).spillTo?.(spillSpace);
}
