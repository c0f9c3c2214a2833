import type { Origin, Start } from '../../batch/item';
import type { Rejected, Resending } from '../../exchange/rejected';
import { streamsFrom } from '../../plan/ways';
import { fieldReader } from '../../values/fields';
import { canonicalJson } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { Step, Stream } from '../stream';

import { indexAfter, stepsUpstream, streamsSince } from './path';

/** The way that a re-sent event takes through today's definition. */
export interface Route {
  stream: Stream;
  /** The index of its first function. */
  from: number;
  /** The ids of the functions of that stream that it must not pass, wherever they now are. */
  skipped: readonly string[];
  /** It sets out as it was at its start, and not as it was when it was rejected. */
  restarts: boolean;
  start: Start;
  /** The functions that it passes for the second time, and the branches that it enters for the second time. */
  repeated: readonly Step[];
  reentered: readonly Stream[];
}

/** After the functions that lie behind it, unless the one that rejected it has been moved in among them. */
function entryIndex(stream: Stream, behind: readonly string[], functionId: string | null): number {
  const { steps } = stream;
  const rejecter = steps.findIndex(({ id }) => id === functionId);
  const afterAggregator = steps.findLastIndex(({ id, traits }) => traits.results && behind.includes(id)) + 1;
  return Math.min(indexAfter(stream, behind), rejecter < afterAggregator ? Infinity : rejecter);
}

/** Whether one of the functions sets a field that has been changed already: it may be a map that was moved or rewritten. */
function mightMapTwice(steps: readonly Step[], { event, item }: Rejected): boolean {
  const { data } = item.origin as Origin;
  return steps
    .flatMap((step) => step.function.sets ?? [])
    .map(fieldReader)
    .some((read) => canonicalJson(read(data)) !== canonicalJson(read(event as Fields)));
}

/** An unmended event resumes, as long as the functions that it has passed are still the first on its way. */
export function routeOf(stream: Stream, { rejected, mended, fromStart }: Resending): Route {
  const { passed, passedUpstream, functionId, item } = rejected;
  const { start } = item.origin as Origin;
  const [top, ...reentered] = streamsSince(start, stream, item.via);
  const upstream = stepsUpstream(start, stream, item.via);
  const behind = top === stream ? start.after : [];
  const first = entryIndex(stream, behind, functionId);
  const afterPassed = indexAfter(stream, passed);
  const own = stream.steps.slice(first, afterPassed).filter(({ id }) => !behind.includes(id));
  const ahead = [
    ...stream.steps.slice(afterPassed),
    ...stream.branches.flatMap(streamsFrom).flatMap(({ steps }) => steps),
  ];
  const ownRepeated = own.filter(({ id }) => passed.includes(id));

  const isParted = !top || upstream.some(({ step }) => step.traits.results);
  const upstreamRepeated = upstream.filter(({ key }) => passedUpstream.includes(key)).map(({ step }) => step);
  const isRearranged = ownRepeated.length < own.length || upstreamRepeated.length < upstream.length;
  if (!mended && (isParted || !(fromStart || isRearranged || mightMapTwice(ahead, rejected)))) {
    const skipped = [...behind, ...passed];
    const from = entryIndex(stream, skipped, functionId);
    return { stream, from, skipped, restarts: false, start, repeated: [], reentered: [] };
  }
  if (isParted) {
    const here = { stream: stream.id, after: [] };
    return { stream, from: 0, skipped: [], restarts: true, start: here, repeated: ownRepeated, reentered: [] };
  }
  const from = top === stream ? first : indexAfter(top, start.after);
  const repeated = [...upstreamRepeated, ...ownRepeated];
  return { stream: top, from, skipped: start.after, restarts: true, start, repeated, reentered };
}
