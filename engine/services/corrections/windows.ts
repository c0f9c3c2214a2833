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

  for (const [own, ownContext] of [
    [window, context] as const,
    ...rebuilds.map((each) => [each.twinOf(window), each.context] as const),
  ]) {
    await inSlices(bench, [...sessionsIn(own, span)].filter(isClosed), (buffer) =>
      own.release(buffer, reason, ownContext)
    );
  }
  await bench.load(wholes.settle());
}
