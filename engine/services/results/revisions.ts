import type { ReplacementsBlock } from '../../partition/result-blocks';
import type { ResultBlock } from '../../results/block/block';
import { loadReplacements, splitKey } from '../../results/block/replacements';
import { type TimeRange, rangeOf } from '../../results/filter';
import { startMsOf } from '../../results/result-key';
import { decode } from '../../store/encoding';
import type { Stream } from '../../streams/stream';
import { fieldReader } from '../../values/fields';

import type { StoredResults } from './results';

const KEY = 'meta.key';
const readKey = fieldReader(KEY);

/** Where one revision is stored. */
export interface StoredRevision {
  block: ResultBlock;
  row: number;
}

/** The stored revisions of the result with this key, oldest first, withdrawals too: those with numbers above `after`. */
export async function* revisionsOf(stored: StoredResults, key: string, after = 0): AsyncGenerator<StoredRevision> {
  const startMs = startMsOf(key);
  if (startMs === undefined) {
    return;
  }
  let revision =
    (await revisionAt(stored, key, after)) ??
    (await firstIn(stored, key, rangeOf(startMs, startMs + 1))) ??
    (keepsTimes(stored.stream) ? undefined : await firstIn(stored, key, {}));
  while (revision) {
    if (revision.block.first + revision.row > after) {
      yield revision;
    }
    revision = await successorOf(stored, key, revision);
  }
}

/** Whether the stream first gets each result at the time that its key tells. */
function keepsTimes(stream: Stream): boolean {
  const aggregator = stream.steps.findLast((step) => step.aggregator)?.aggregator;
  if (aggregator) {
    // Without a period, a revision may have another start than the first, which a filter or retention has dropped.
    return !stream.output.revisable || aggregator.settings.rules.periods !== undefined;
  }
  return stream.sources.every((source) => stream.readTime === undefined && keepsTimes(source));
}

async function firstIn(stored: StoredResults, key: string, range: TimeRange): Promise<StoredRevision | undefined> {
  const text = JSON.stringify(key);
  for await (const { block, rows } of stored.scanRevisions(range)) {
    const keys = rows.length > 0 && block.lines.includes(text) && block.column(KEY);
    const row = keys ? rows.find((each) => keys.value(each) === key) : undefined;
    if (row !== undefined) {
      return { block, row };
    }
  }
  return undefined;
}

async function revisionAt(stored: StoredResults, key: string, number: number): Promise<StoredRevision | undefined> {
  for await (const { block, rows } of stored.scanRevisions({}, number - 1, number)) {
    const [row] = rows;
    return row !== undefined && readKey(block.data(row)) === key ? { block, row } : undefined;
  }
  return undefined;
}

/** It is filed under the time of the revision that it replaces. */
async function successorOf(
  stored: StoredResults,
  key: string,
  { block, row }: StoredRevision
): Promise<StoredRevision | undefined> {
  const { store, pacer } = stored.context;
  const [after, ms] = [block.first + row, block.times.ms[row] as number];
  const [ownStem, ownSerial] = splitKey(key);
  for await (const saved of store.blocks(stored.replacementsLedger, { after, fromMs: ms, toMs: ms })) {
    const [first, content] = decode<ReplacementsBlock>(saved.content);
    const { rows, stems, stem, serials } = loadReplacements(content);
    const next = rows.find(
      (each, at) => serials[at] === ownSerial && stems[stem[at] as number] === ownStem && first + each > after
    );
    if (next !== undefined) {
      return revisionAt(stored, key, first + next);
    }
    await pacer.pauseIfDue();
  }
  return undefined;
}
