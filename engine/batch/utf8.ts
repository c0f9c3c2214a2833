import { asciiText, decode } from './platform';

/** Decoding this many bytes of a whole text costs about as much as decoding one short span by itself. */
const BYTES_PER_SPAN = 512;

/** Valid UTF-8, of which columns hold spans. */
export class Utf8 {
  static readonly EMPTY = new Utf8(new Uint8Array(0));

  /** For reading four bytes at a time. */
  readonly view: DataView;
  private ascii: string | null | undefined;
  private spansRead = 0;

  constructor(readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** It may be a slice of the whole text, so `detach` what is kept. */
  text(start: number, end: number): string {
    if (this.ascii === undefined && this.spansRead++ * BYTES_PER_SPAN > this.bytes.length) {
      this.ascii = asciiText(this.bytes);
    }
    return this.ascii?.slice(start, end) ?? decode(this.bytes, start, end);
  }
}
