/** Bytes that would not fit in memory. They end with the process, so the log must have them too. */
export interface ScratchFile {
  /** Returns false, having added nothing, if the disk does not take them. */
  append(bytes: Uint8Array): boolean;
  /** Fills `into` with what lies at that offset. */
  read(offset: number, into: Uint8Array): void;
  close(): void;
}

/** Where a journal puts its cold state. Unlike the store it is synchronous, so an operator can read it for any row. */
export interface Scratch {
  /** How much a journal gathers in memory before it writes. */
  readonly spillAboveBytes: number;
  create(): ScratchFile;
}

interface Spillable {
  spillTo(scratch: Scratch): void;
}

/** Comes before a journal is recovered. One that is offered no scratch keeps everything in memory. */
export function offerScratch(journal: object, scratch: Scratch): void {
  (journal as Partial<Spillable>).spillTo?.(scratch);
}
