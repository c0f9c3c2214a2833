import type { TimedBatch } from '../../../batch/batch';
import type { Faults } from '../../../batch/faults';
import type { Aggregator } from '../../../sessions/aggregator';
import { NO_SLOT } from '../../../sessions/table/rows';
import { Rejection } from '../../../values/errors';

import type { Tracks } from './tracks';

/** Each release of a group looks at all its anchors. */
const MAX_ANCHORS = 1000;

/** Rejects the rows that would give their groups too many anchors. Their keys have just been read. */
export function limitAnchors(host: Aggregator, tracks: Tracks, batch: TimedBatch, faults: Faults): void {
  const { table } = host;
  const { events, rows, times } = batch;
  const byGroup = new Map<string, Set<number>>();
  for (const row of rows) {
    if (
      faults.reasonFor(row) !== undefined ||
      table.place(row, times.ms[row] as number, times.nanos[row] as number) !== NO_SLOT
    ) {
      continue;
    }
    const [group, anchor] = [host.keyOf(events.data(row)), table.keys.anchorAt(row)];
    const anchors = byGroup.get(group) ?? new Set(tracks.anchorsOf(group));
    byGroup.set(group, anchors);
    if (anchors.size < MAX_ANCHORS) {
      anchors.add(anchor);
    } else if (!anchors.has(anchor)) {
      const advice = 'group by the field that the anchor belongs to, such as the customer';
      faults.add(row, new Rejection(`its group is at its limit of ${MAX_ANCHORS} different anchors: ${advice}`));
    }
  }
}
