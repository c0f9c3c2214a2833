import { PADDING, textsOf } from '../../state/keys';

import type { KeySets } from './key-sets';
import { SetHeader } from './set-header';

/** More than the longest key. A text that is kept holds on to no more than this. */
const MAX_DECODED_BYTES = 1 << 16;

/** The text of an entry whose key `Keys` made. */
export function textAt(sets: KeySets, slot: number, entry: number): string {
  return textsOf(sets.pageOf(slot).buffer, sets.startOf(slot) + entry + 1, 1)[0] as string;
}

/** The texts of all of a slot's entries. ASCII is cut from one string, since each call into Node costs more than that. */
export function textsIn(sets: KeySets, slot: number): string[] {
  const texts = new Array<string>(sets.sizeOf(slot));
  let decoded = '';
  let decodedFrom = 0;
  for (let index = 0, entry = 0; index < texts.length; index++, entry = sets.next(slot, entry)) {
    const { buffer } = sets.pageOf(slot);
    const start = 4 * (sets.startOf(slot) + entry + 1);
    let end = start;
    while ((buffer[end] as number) < 0x80) {
      end++;
    }
    if (buffer[end] !== PADDING) {
      texts[index] = textAt(sets, slot, entry);
      continue;
    }
    if (end > decodedFrom + decoded.length) {
      const last = 4 * (sets.startOf(slot) + sets.get(slot, SetHeader.used));
      decoded = buffer.toString('latin1', (decodedFrom = start), Math.min(last, start + MAX_DECODED_BYTES));
    }
    texts[index] = decoded.slice(start - decodedFrom, end - decodedFrom);
  }
  return texts;
}
