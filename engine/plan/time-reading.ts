import type { Outline } from './outline';

/**
 * Whether the stream has yet to read the time of an item that is at this function. It does so before the first function
 * with state, and again after an `unnest`, unless a session has held the event.
 */
export function isTimeAhead({ steps, definition }: Outline, index: number): boolean {
  const before = steps.slice(0, index);
  const lastSplit = before.findLastIndex(({ traits }) => traits.splits !== undefined);
  return (
    definition.time.field !== undefined &&
    !before.some(({ traits, address }, at) => traits.holdsSessions || (address !== undefined && at > lastSplit))
  );
}

/** Whether an event may lack a time at this function, since its items may have theirs. */
export function isTimeInItems(stream: Outline, index: number): boolean {
  const split = stream.steps.findIndex(({ traits }, at) => at >= index && traits.splits !== undefined);
  return split >= 0 && isTimeAhead(stream, split + 1);
}
