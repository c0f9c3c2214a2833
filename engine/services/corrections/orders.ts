import type { CorrectionKind, CorrectionRequest } from '../../model/api/corrections';
import { Problem } from '../../model/api/problem';
import type { Actor } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { comparerTo, streamsFrom } from '../../plan/ways';
import type { Stream } from '../../streams/stream';
import { nanosToMs } from '../../time/instant';
import { parseInstantIn } from '../../time/zoned';
import { keeperOf, lastKept, refuseWithoutFates } from '../kept/coverage';
import type { Asking } from '../kept/selection';

import { noChanges } from './changes';
import { selectionOf } from './choice';
import { extentOf } from './extent';
import type { Order, Outcome } from './job-book';
import { type Reach, reachOf, withoutRevisions } from './reach';

export interface CorrectionCall {
  solution: string;
  stream: string;
  kind: CorrectionKind;
  request: CorrectionRequest;
}

/** What the order reaches under today's definition. Throws a Problem if it can revise nothing. */
export function reachFor({ solution }: Hosted, { kind, streamId }: Order): Reach {
  const stream = solution.streamWithId(streamId);
  if (!stream) {
    throw new Problem(409, 'The stream has been removed');
  }
  const reach = reachOf(keeperOf(stream), [...solution.topologies.values()]);
  if (reach.inlets.length + reach.taps.length + (kind === 'recompute' ? 0 : reach.unrevised.length) === 0) {
    const cure =
      'Only an aggregate that closes by its period alone, or with batchEnd after a time window, gives revisions.';
    throw new Problem(
      409,
      [
        'No result of this stream can be revised.',
        ...reach.unrevised.map(withoutRevisions),
        ...reach.untouched,
        ...(streamsFrom(reach.root).some(comparerTo) ? [] : [cure]),
      ].join(' ')
    );
  }
  return reach;
}

function spanOf({ definition }: Stream, { from, to }: CorrectionRequest): Order['span'] {
  const msOf = (text: string): number => nanosToMs(parseInstantIn(definition.time.zone, text));
  const span = { fromMs: from === undefined ? -Infinity : msOf(from), toMs: to === undefined ? Infinity : msOf(to) };
  if (span.fromMs >= span.toMs) {
    throw new Problem(400, `"from" (${from}) must be before "to" (${to}), which is not included`);
  }
  return span;
}

/** Throws the refusals that it takes no replay to find. */
export async function accept(
  asking: Asking,
  hosted: Hosted,
  actor: Actor,
  { stream: name, kind, request }: CorrectionCall
): Promise<{ order: Order; outcome: Outcome }> {
  const stream = hosted.solution.stream(name);
  const root = keeperOf(stream);
  refuseWithoutFates(!hosted.elsewhere);
  const { where, result, events, reason } = request;
  const order: Order = {
    kind,
    streamId: root.id,
    by: actor.name,
    reason,
    span: spanOf(stream, request),
    choice: { where, result, events, streamId: stream.id },
    lastNumber: lastKept(hosted, root),
  };
  const reach = reachFor(hosted, order);
  const { span } = kind === 'recompute' ? await extentOf(asking, hosted, reach, order.span) : order;
  if (kind !== 'recompute') {
    await selectionOf(asking, hosted, order);
  }
  const { zone } = stream.definition.time;
  return {
    order,
    outcome: {
      stream: root.name,
      zone,
      span,
      events: 0,
      totals: noChanges(),
      counts: { cleared: 0, rejected: 0, keyless: 0 },
      notes: [],
    },
  };
}
