// What Node does natively. In a browser, package.json puts platform.browser.ts in this file's place.

import { isAscii } from 'node:buffer';

export { isUtf8 } from 'node:buffer';

function asBuffer(bytes: Uint8Array): Buffer {
  return bytes instanceof Buffer ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Null unless each byte is a character. */
export function asciiText(bytes: Uint8Array): string | null {
  return isAscii(bytes) ? asBuffer(bytes).toString('latin1') : null;
}

export function decode(bytes: Uint8Array, start: number, end: number): string {
  return asBuffer(bytes).toString('utf8', start, end);
}

/** Bytes that are yet to be written. A Buffer is searched many times as fast as a plain array. */
export function allocate(length: number): Uint8Array {
  return Buffer.allocUnsafe(length);
}

export function encode(text: string): Uint8Array {
  return Buffer.from(text);
}
