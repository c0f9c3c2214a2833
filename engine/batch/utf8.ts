const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Valid UTF-8, of which columns hold spans. */
export class Utf8 {
  static readonly EMPTY = new Utf8(new Uint8Array(0));

  /** For reading four bytes at a time. */
  readonly view: DataView;
  private ascii: string | null | undefined;

  constructor(readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** It may be a slice of the whole text, so `detach` what is kept. */
  text(start: number, end: number): string {
    if (this.ascii === undefined) {
      const whole = decoder.decode(this.bytes);
      this.ascii = whole.length === this.bytes.length ? whole : null;
    }
    return this.ascii?.slice(start, end) ?? decoder.decode(this.bytes.subarray(start, end));
  }
}
