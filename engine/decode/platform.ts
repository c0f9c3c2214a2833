// What Node does natively. In a browser, package.json puts platform.browser.ts in this file's place.

export { isUtf8 } from 'node:buffer';

/** Bytes that are yet to be written. A Buffer is searched many times as fast as a plain array. */
export function allocate(length: number): Uint8Array {
  return Buffer.allocUnsafe(length);
}

export function encode(text: string): Uint8Array {
  return Buffer.from(text);
}
