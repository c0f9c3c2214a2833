import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';

/** A browser's own digest takes no pieces, and is missing on plain HTTP. */
export class Sha256 {
  private readonly hash = sha256.create();

  update(content: string | Uint8Array): void {
    this.hash.update(content);
  }

  hex(more = ''): string {
    return bytesToHex(this.hash.clone().update(more).digest());
  }
}
