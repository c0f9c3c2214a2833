import type { Stored } from '../../values/stored';

/** A saved state may come from another engine, and a typed array would turn anything into a number. */
export function savedNumber(stored: Stored | undefined): number {
  if (typeof stored !== 'number') {
    throw new TypeError('a saved state lacks a number');
  }
  return stored;
}

export function savedBytes(stored: Stored | undefined): Uint8Array | null {
  if (stored !== null && !ArrayBuffer.isView(stored)) {
    throw new TypeError('a saved state lacks its bytes');
  }
  return stored;
}

export function savedList(stored: Stored | undefined): readonly Stored[] {
  if (stored !== null && !Array.isArray(stored)) {
    throw new TypeError('a saved state lacks a list');
  }
  return stored ?? [];
}
