const decoder = new TextDecoder('utf-8', { fatal: true });

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    decoder.decode(bytes);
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
