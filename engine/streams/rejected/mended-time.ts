import type { Via } from '../../batch/via';
import type { Upstream } from '../../operators/operator';
import { isTimeAhead, isTimeInItems } from '../../plan/time-reading';
import { streamsAlong } from '../../plan/ways';
import { parseInstant } from '../../time/instant';
import { fieldReader } from '../../values/fields';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields } from '../../values/value';
import type { Stream } from '../stream';

type Reader = (data: Fields, nowMs: number) => bigint | undefined;

const readStart = fieldReader('meta.start');

function startReader({ marksEnd }: Upstream): Reader {
  return (result) => {
    const start = readStart(result);
    return typeof start === 'string' ? parseInstant(start) - (marksEnd === true ? 1n : 0n) : undefined;
  };
}

/** What gave the items that reach this place their time. Nothing, if it is their time of arrival. */
function readerAt(stream: Stream, index: number, via: Via | undefined): Reader | undefined {
  const { steps, readTime } = stream;
  const source = streamsAlong(stream, via).at(-2);
  if (steps.slice(0, index).some(({ traits }) => traits.results)) {
    return startReader(steps[index]?.upstream ?? stream.output);
  }
  return readTime ?? (source && readerAt(source, source.steps.length, via));
}

/** The time that was typed, if it is another and nothing ahead will read it. Throws a Rejection if it is no time. */
export function mendedTime(
  { stream, from: index, via }: { stream: Stream; from: number; via: Via | undefined },
  listed: Fields,
  mended: Fields,
  nowMs: number
): bigint | undefined {
  const read = isTimeAhead(stream, index) || isTimeInItems(stream, index) ? undefined : readerAt(stream, index, via);
  const before = unlessRejected(() => read?.(listed, nowMs));
  // If a map has removed the field, it need not be typed.
  const typed = before === undefined ? unlessRejected(() => read?.(mended, nowMs)) : read?.(mended, nowMs);
  return typed === before ? undefined : typed;
}
