const checker = new TextDecoder('utf-8', { fatal: true });
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function asciiText(bytes: Uint8Array): string | null {
  const text = decoder.decode(bytes);
  return text.length === bytes.length ? text : null;
}

export function decode(bytes: Uint8Array, start: number, end: number): string {
  return decoder.decode(bytes.subarray(start, end));
}

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    checker.decode(bytes);
    return true;
  } catch {
    return false;
  }
}

export function allocate(length: number): Uint8Array {
  return new Uint8Array(length);
}

export function encode(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
