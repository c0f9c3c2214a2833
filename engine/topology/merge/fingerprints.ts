import { createHash } from 'node:crypto';

const BYTES = 6;

/** Equal on every engine. Two leaves that share one by chance cost a look at their keys, and nothing else. */
export function fingerprintOf(leaf: string): number {
  return createHash('sha256').update(leaf).digest().readUIntBE(0, BYTES);
}

/** The fingerprints of one roster. It only grows, so a position means the same to all who hold a copy. */
export class Fingerprints {
  length = 0;
  private bytes = Buffer.alloc(0);

  constructor(readonly id: string) {}

  at(position: number): number {
    return this.bytes.readUIntBE(position * BYTES, BYTES);
  }

  push(fingerprint: number): void {
    this.growTo(this.length + 1);
    this.bytes.writeUIntBE(fingerprint, (this.length - 1) * BYTES, BYTES);
  }

  encode(from: number, to: number): string {
    return this.bytes.toString('base64', from * BYTES, to * BYTES);
  }

  /** Takes what `encode` gave, and returns the position after it. */
  decode(from: number, base64: string): number {
    const added = Buffer.from(base64, 'base64');
    if (from > this.length || added.length % BYTES !== 0) {
      throw new RangeError('Fingerprints are whole, and follow on from those that are known');
    }
    const to = from + added.length / BYTES;
    this.growTo(Math.max(to, this.length));
    added.copy(this.bytes, from * BYTES);
    return to;
  }

  private growTo(length: number): void {
    if (length * BYTES > this.bytes.length) {
      this.bytes = Buffer.concat([this.bytes], Math.ceil(length * 1.25) * BYTES);
    }
    this.length = length;
  }
}
