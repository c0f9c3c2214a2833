import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';

import type { FileExtent } from '../../model/api/sent-files';
import type { CutPiece } from '../slices';

// Engines store what this file works out. After a change to it, they would know none of the files that they have had.

const STRING_OR_SPACE = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;
const PUNCTUATION = /[\s",;|.]+/g;
const HASHED_AT_ONCE = 64 * 1024;

type Origin = Pick<CutPiece, 'file'>;

/** The header is part of what a CSV file's rows mean. What stands above it is not. */
export function headerOf({ file }: Origin): string {
  return file.format === 'csv' ? file.assemble([]).trim() : '';
}

/** A record without the layout that a program may change when it writes the file again. */
export function rowOf({ file }: Origin, record: string): string {
  return file.format === 'csv' || !/\s/.test(record) ? record.trim() : record.replace(STRING_OR_SPACE, '$1');
}

/** A row without the quotes, delimiters and decimal marks that a spreadsheet changes when it saves the file. */
export function looseRow(row: string): string {
  return row.replace(PUNCTUATION, ' ').trim();
}

function mix(hash: number): number {
  const stirred = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return Math.imul(stirred ^ (stirred >>> 13), 0xc2b2ae35);
}

/** A quick hash of 48 bits. It only finds files that may be alike: no event is skipped by it. */
export function fingerprintOf(text: string, seed = 0): number {
  let [high, low] = [Math.floor(seed / 2 ** 24), ~(seed % 2 ** 24)];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    high = Math.imul(high ^ code, 0x9e3779b1) ^ (low >>> 15);
    low = Math.imul(low ^ code, 0x01000193) ^ (high >>> 13);
  }
  return (mix(high) >>> 8) * 2 ** 24 + (mix(low) >>> 8);
}

/** Of a row's last line, so it is the same with or without the header before it. */
export function checkOfRow(row: string): number {
  return fingerprintOf(row.slice(row.lastIndexOf('\n') + 1)) % 256;
}

/** The digest of a file's header and rows so far, each row after a line end. A file that grows keeps its beginning. */
export class RunningDigest {
  events = 0;
  length = 0;
  private readonly hash = sha256.create();
  private waiting = '';
  private lastText = '';

  /** What a record adds to the text that is digested. */
  textOf(origin: Origin, record: string): string {
    return `${this.events === 0 ? headerOf(origin) : ''}\n${rowOf(origin, record)}`;
  }

  add(text: string): void {
    this.lastText = text;
    this.events++;
    this.length += text.length;
    this.waiting += text;
    if (this.waiting.length >= HASHED_AT_ONCE) {
      this.hash.update(this.waiting);
      this.waiting = '';
    }
  }

  /** `more` is digested too, but not added. */
  digest(more = ''): string {
    const hash = this.hash.clone();
    return bytesToHex(hash.update(this.waiting + more).digest());
  }

  extent(): FileExtent {
    return { events: this.events, length: this.length, digest: this.digest(), lastRowCheck: checkOfRow(this.lastText) };
  }
}
