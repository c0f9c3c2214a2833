import type { Whole } from '../../operators/aggregate/wholes/whole';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';

import type { Amendment } from './amendment';
import { inSlices, sessionsIn } from './cells';
import { wholesOf } from './reach';
import type { Rebuild } from './rebuild';
import { inclusive } from './span';

/**
 * An aggregate after a time window has no open sessions: the window has buffers. A window stays open if nothing of it
 * has been released yet. This releases the buffers of all others, in the solution and in the rebuilds.
 */
export async function releaseClosedWindows(
  { bench, context, span, reason }: Amendment,
  { window, aggregate }: { window: Aggregator; aggregate: Aggregator },
  rebuilds: readonly Rebuild[],
  isTouched: (start: bigint) => boolean = () => true
): Promise<void> {
  const wholes = wholesOf(aggregate);
  const startOf = (buffer: Session): bigint => window.boundsOf(buffer).start;
  const found: Whole[] = await bench.load(wholes.files.within(inclusive(span)));
  const released = new Set(found.map(({ period }) => period?.start));
  const buffered = new Set(Array.from(sessionsIn(window, span), startOf));
  const isClosed = (buffer: Session): boolean =>
    isTouched(startOf(buffer)) &&
    (released.has(startOf(buffer)) || (!buffered.has(startOf(buffer)) && window.endMs(buffer) <= context.nowMs));

  const closedIn = (own: Aggregator): Session[] => [...sessionsIn(own, span)].filter(isClosed);
  // A recomputation has all their events already, and needs no proof of what they would have given.
  await inSlices(bench, closedIn(window), (buffer) =>
    context.isAfresh ? window.close(buffer, 'released') : window.release(buffer, reason, context)
  );
  for (const rebuild of rebuilds) {
    const twin = rebuild.twinOf(window);
    await inSlices(bench, closedIn(twin), (buffer) => twin.release(buffer, reason, rebuild.context));
  }
  await bench.load(wholes.settle());
}
