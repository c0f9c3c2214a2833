import type { Start } from '../../batch/item';
import type { Via } from '../../batch/via';
import { streamsAlong } from '../../plan/ways';
import type { Step, Stream } from '../stream';

/** Names a function among those of all streams, through any rename. */
function stepKey(stream: Stream, { id }: Step): string {
  return `${stream.id}\n${id}`;
}

/** The index of the first function after all of these. */
export function indexAfter({ steps }: Stream, ids: readonly string[]): number {
  return steps.findLastIndex(({ id }) => ids.includes(id)) + 1;
}

/** The streams from an item's start down to this one. None, if an edit has parted the two. */
export function streamsSince(start: Start, stream: Stream, via: Via | undefined): Stream[] {
  const streams = streamsAlong(stream, via);
  const first = streams.findIndex(({ id }) => id === start.stream);
  return first < 0 ? [] : streams.slice(first);
}

/** The functions that lie between an item's start and the top of this stream. */
export function stepsUpstream(start: Start, stream: Stream, via: Via | undefined): Array<{ key: string; step: Step }> {
  return streamsSince(start, stream, via)
    .slice(0, -1)
    .flatMap((each, index) =>
      each.steps
        .slice(index === 0 ? indexAfter(each, start.after) : 0)
        .map((step) => ({ key: stepKey(each, step), step }))
    );
}

/** Whether a field of one name is, holds or lies in a field of the other. */
function overlap(one: string, other: string): boolean {
  return one === other || one.startsWith(`${other}.`) || other.startsWith(`${one}.`);
}

export function splitsEvents(steps: readonly Step[]): boolean {
  return steps.some(({ traits }) => traits.splits !== undefined);
}

/** Whether any of the functions may change a field that this one reads. One that names no field reads them all. */
export function changesInputOf({ function: { reads } }: Step, steps: readonly Step[]): boolean {
  return (
    splitsEvents(steps) ||
    steps
      .flatMap((step) => step.function.sets ?? [])
      .some((set) => reads.length === 0 || reads.some((read) => overlap(read, set)))
  );
}

/** Whether any of the functions may set or remove the field. */
export function changesField(steps: readonly Step[], field: string): boolean {
  return (
    splitsEvents(steps) ||
    steps.some(({ function: { sets = [] }, traits }) => [...sets, ...traits.removes].some((set) => overlap(field, set)))
  );
}
