import { fromFormat1, isFormat1 } from '../../results/block/format-1';
import { type BlockContent, packr } from '../../results/block/layout';
import { checked } from '../../store/encoding';

/** A block that still has the layout of format 1 is converted, so that all else knows only today's. */
export function blockContentOf(stored: Buffer): BlockContent {
  const packed = checked(stored);
  return isFormat1(packed) ? fromFormat1(packed) : (packr.unpack(packed) as BlockContent);
}
