import { withRoom } from '../../state/growth';

/** By some bits of a digest, the last run that had such a row. All functions share it: only one has rows pending at a time. */
const lastRuns = new Uint16Array(1 << 14);
let run = 0;

/** The rows that a `deduplicate` has let through, and has yet to hand on. */
export class PendingRows {
  private rows = new Int32Array(0);
  private length = 0;

  begin(maxRows: number): void {
    this.rows = withRoom(this.rows, maxRows);
    this.length = 0;
    run = (run + 1) & 0xffff;
  }

  add(row: number, digests: Int32Array, at: number): void {
    this.rows[this.length++] = row;
    lastRuns[(digests[at + 2] as number) & (lastRuns.length - 1)] = run;
  }

  mayHave(digests: Int32Array, at: number): boolean {
    return lastRuns[(digests[at + 2] as number) & (lastRuns.length - 1)] === run;
  }

  handOn(take: (rows: Int32Array) => void): void {
    if (this.length > 0) {
      take(this.rows.subarray(0, this.length));
      this.begin(0);
    }
  }
}
