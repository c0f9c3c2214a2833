import type { Section } from '../results/block/layout';
import type { FinishedBlock } from '../results/block/writer';
import { encode } from '../store/encoding';
import type { Write } from '../store/store';
import type { Stream } from '../streams/stream';

import type { Hosted } from './hosted';
import { type LedgerWriter, replacementsLedger, resultsLedger } from './ledgers';

/** The number of row 0 of a block of results, and its replacements. */
export type ReplacementsBlock = readonly [first: number, content: Section];

export function appendResults(
  writer: LedgerWriter<Hosted>,
  hosted: Hosted,
  stream: Stream,
  { content, replacements, ...head }: FinishedBlock
): void {
  const last = writer.append(hosted, resultsLedger(stream), content, head);
  if (replacements) {
    const { content: section, ...span } = replacements;
    const name = replacementsLedger(stream);
    const block: ReplacementsBlock = [last - head.count + 1, section];
    writer.append(hosted, name, block, { ...span, count: last - hosted.ledgerEnd(name) });
  }
}

/** The writes that put a block in the place of the one that ends at `last`. The caller must touch the solution. */
export function rewriteResults(
  hosted: Hosted,
  stream: Stream,
  { content, replacements, ...head }: FinishedBlock,
  { last, atMs }: { last: number; atMs: number }
): Write[] {
  const name = replacementsLedger(stream);
  const [place, ledger] = [{ type: 'putBlock', ...head, last, atMs } as const, hosted.ledger(name)];
  const results = { ...place, ledger: hosted.ledger(resultsLedger(stream)), content: encode(content) };
  if (!replacements) {
    return [results, { type: 'dropBlock', ledger, last }];
  }
  const block: ReplacementsBlock = [last - head.count + 1, replacements.content];
  hosted.ledgerEnds.set(name, Math.max(last, hosted.ledgerEnd(name)));
  return [results, { ...place, ...replacements, ledger, content: encode(block) }];
}
