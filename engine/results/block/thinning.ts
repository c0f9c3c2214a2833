import type { ResultMeta } from '../../model/api/results';
import { msToNanos } from '../../time/instant';

import type { ResultBlock } from './block';
import { BlockWriter, type FinishedBlock } from './writer';

/** A block that ends where this one does and has only these rows, under the same numbers. */
export function thinned(block: ResultBlock, rows: Int32Array): FinishedBlock {
  const { lines, parts, times, replacements } = block;
  const writer = new BlockWriter();
  rows.forEach((row, place) => {
    const part = parts?.has(row) ? parts.part(row) : undefined;
    const at = replacements?.rows.indexOf(row) ?? -1;
    writer.addLine(lines, block.startOf(row), block.startOf(row + 1) - 1);
    if (part) {
      writer.addPart(part, parts?.end(row));
    }
    if (replacements && at >= 0) {
      const { key } = block.data(row).meta as ResultMeta;
      const time = msToNanos(replacements.earlierMs[at] as number);
      writer.addReplacement({ key, time, isWithdrawn: replacements.isWithdrawn[at] as boolean }, part);
    }
    writer.endRow(times, row);
    writer.addBlanks((rows[place + 1] ?? block.length) - row - 1);
  });
  return writer.finish(block.tag, block.releasedMs);
}
