import type { KeptSummary } from '../../model/api/kept-events';
import type { Hosted } from '../../partition/hosted';
import { Pacer } from '../../query/pacer';
import { timestampOf } from '../../sessions/views';
import type { Store } from '../../store/store';

import { gapsOf, keeperOf } from './coverage';
import { Shelf } from './segments';

export async function summaryOf(store: Store, hosted: Hosted, stream: string): Promise<KeptSummary> {
  const root = keeperOf(hosted.solution.stream(stream));
  const [pacer, gaps] = [new Pacer(), gapsOf(hosted, root)];
  const { goneUpTo } = root.record.kept.facts;
  let [last, oldestMs, newestMs] = [goneUpTo, Infinity, -Infinity];
  for await (const head of new Shelf(store, hosted, root).heads()) {
    [last, oldestMs, newestMs] = [head.last, Math.min(oldestMs, head.fromMs), Math.max(newestMs, head.toMs)];
    await pacer.pauseIfDue();
  }
  return {
    stream: root.name,
    keepEvents: String(root.definition.keepEvents),
    events: last - goneUpTo,
    oldest: oldestMs <= newestMs ? timestampOf(oldestMs) : null,
    newest: oldestMs <= newestMs ? timestampOf(newestMs) : null,
    completeFrom: gaps.length > 0 ? timestampOf(Math.max(...gaps.map(({ toMs }) => toMs)) + 1) : null,
  };
}
