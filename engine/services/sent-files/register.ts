import type { Stream } from '../../streams/stream';
import type { FileExtent, FileSketch } from '../../model/api/sent-files';
import { durationMs } from '../../model/duration';
import type { Store } from '../../store/store';
import type { Transaction } from '../../partition/transaction';

import { ReceiptList, type ReceiptReader, receiptsOf } from './receipt-list';

/** How far a file had come with one request. */
export interface StoredPart extends FileExtent {
  atMs: number;
  endsSend: boolean;
  /** Since the last part that ended a send, so that whoever resumes can report them. */
  rejected: number;
  /** The owner of the seen ids that its events went into. */
  seenIn?: string | undefined;
}

/** The stream's deduplicate function, if it drops a copy before anything has counted it. */
export function deduplicationOf({ steps }: Stream): { owner: string; withinMs: number } | undefined {
  const first = steps.find((step) => step.function.journal !== undefined);
  const [within, journal] = [first?.definition.deduplicate?.within, first?.function.journal];
  return within !== undefined && journal ? { owner: journal.owner, withinMs: durationMs(within) } : undefined;
}

/** What a stream knows of the files that were sent to it. `owner` is that of its record, which outlasts a rename. */
export class FileRegister {
  readonly receipt: ReceiptReader;

  constructor(
    store: Store,
    readonly owner: string,
    transaction?: Transaction
  ) {
    this.receipt = receiptsOf(store, owner, transaction);
  }

  parts(file: string): ReceiptList<StoredPart> {
    return new ReceiptList(this.receipt, this.owner, `parts/${file}`);
  }

  /** One is added whenever the file's growth changes its rows, which is seldom. */
  sketches(file: string): ReceiptList<FileSketch> {
    return new ReceiptList(this.receipt, this.owner, `sketches/${file}`);
  }

  /** The ids of the files that are found under a marker. */
  filesWith(marker: string): ReceiptList<string> {
    return new ReceiptList(this.receipt, this.owner, `files/${marker}`);
  }
}
