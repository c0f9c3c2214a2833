const FIRST_CAPACITY = 1024;

/** Below this, a loop is quicker than a call into Node. */
const SHORT_RUN = 20;

/** A buffer that grows as it is written. */
export class ByteWriter {
  bytes: Buffer = Buffer.alloc(0);
  length = 0;

  /** What it holds, until it is written again. */
  get written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Makes room for so many more bytes, which may replace `bytes`. */
  reserve(count: number): void {
    if (this.length + count > this.bytes.length) {
      const larger = Buffer.allocUnsafe(Math.max(FIRST_CAPACITY, this.length + count, 2 * this.bytes.length));
      this.bytes.copy(larger, 0, 0, this.length);
      this.bytes = larger;
    }
  }

  byte(byte: number): void {
    this.reserve(1);
    this.bytes[this.length++] = byte;
  }

  copy(source: Uint8Array, start = 0, end = source.length): void {
    this.reserve(end - start);
    const { bytes } = this;
    if (end - start < SHORT_RUN) {
      for (let from = start, to = this.length; from < end; from++, to++) {
        bytes[to] = source[from] as number;
      }
    } else {
      bytes.set(end - start === source.length ? source : source.subarray(start, end), this.length);
    }
    this.length += end - start;
  }

  /** As UTF-8. */
  text(text: string): void {
    this.reserve(text.length < FIRST_CAPACITY ? 3 * text.length : Buffer.byteLength(text));
    this.length += this.bytes.write(text, this.length);
  }
}
