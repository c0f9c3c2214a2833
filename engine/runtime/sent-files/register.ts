import type { FileExtent, FileSketch } from '../../model/api/sent-files';
import type { Store } from '../../store/store';
import type { Transaction } from '../transaction';

import { ReceiptList, type ReceiptReader, receiptsOf } from './receipt-list';

/** How far a file had come with one request. */
export interface StoredPart extends FileExtent {
  atMs: number;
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
