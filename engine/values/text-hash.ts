/**
 * FNV-1a of the code units, in 30 bits. It is stored, so it never changes. A sender can choose texts that collide, so it
 * may only rule texts out.
 */
export function textHash(text: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  }
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}
