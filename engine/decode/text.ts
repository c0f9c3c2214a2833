import { Problem } from '../model/api/problem';

const SHOWN_LENGTH = 60;
const MAX_BYTES_PER_CHARACTER = 3;

/** Turns a file's bytes, in pieces, into text with no byte order mark and `\n` for every line end. */
export class TextReader {
  private readonly decoder: InstanceType<typeof TextDecoder>;
  private endedInReturn = false;

  constructor(
    encoding = 'utf-8',
    private readonly remedy = 'save it as UTF-8'
  ) {
    this.decoder = new TextDecoder(encoding, { fatal: true });
  }

  read(bytes: Uint8Array, last: boolean): string {
    const decoded = this.decode(bytes, last);
    const text = this.endedInReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    if (decoded !== '') {
      this.endedInReturn = decoded.endsWith('\r');
    }
    return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }

  private decode(bytes: Uint8Array, last: boolean): string {
    const { encoding } = this.decoder;
    try {
      // Unless it streams, Node 20 reads windows-1252 as Latin-1 and loses the euro sign.
      return this.decoder.decode(bytes, { stream: !last || encoding === 'windows-1252' });
    } catch {
      throw new Problem(400, `The file is not valid ${encoding.toUpperCase()} text: ${this.remedy}`);
    }
  }
}

/** A whole UTF-8 file as text. */
export function decodeText(bytes: Uint8Array): string {
  return new TextReader().read(bytes, true);
}

/** Text for a message. It shows what the eye would miss, such as a no-break space. */
export function quoted(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text.slice(0, SHOWN_LENGTH)).replace(/[^\S ]|\p{Cf}/gu, escape);
}

/** Whether the text takes more than this in UTF-8. */
export function exceedsBytes(text: string, limit: number): boolean {
  return text.length * MAX_BYTES_PER_CHARACTER > limit && new TextEncoder().encode(text).length > limit;
}
