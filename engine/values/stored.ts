/** What core hands to the store, and gets back unchanged. */
export type Stored = null | boolean | number | bigint | string | Uint8Array | readonly Stored[];
