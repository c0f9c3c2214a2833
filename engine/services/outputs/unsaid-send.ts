import { Problem } from '../../model/api/problem';
import type { Solution } from '../../solution/solution';
import type { Stream } from '../../streams/stream';

import { pairOutputs } from './cursors';

/** A window or a script may hand on the revisions that it gets, so all that lies before it counts. */
function mayCarryRevisions({ output, steps, sources }: Stream): boolean {
  const upstreams = [output, ...steps.map(({ upstream }) => upstream)];
  return upstreams.some(({ revisable }) => revisable) || sources.some(mayCarryRevisions);
}

/** Throws a Problem if a receiver that adds up would get wholes only because `send` has been left out. */
export function refuseUnsaidSend(current: Solution, next: Solution): void {
  const unsaid = [...next.streams.values()].flatMap((after) => {
    const before = current.streamWithId(after.id);
    // Where no result is ever revised, a difference is the whole.
    const pairs = before && [before, after].some(mayCarryRevisions) ? pairOutputs(before, after) : [];
    return [...pairs]
      .filter(([output, earlier]) => earlier.send === 'difference' && output.send === undefined)
      .map(([{ name }]) => `"${name}" of the stream "${after.name}"`);
  });
  if (unsaid.length > 0) {
    const subject = unsaid.length === 1 ? `The output ${unsaid[0]} sends` : `The outputs ${unsaid.join(', ')} send`;
    throw new Problem(
      409,
      `${subject} differences, but this definition has no "send" there, and a receiver that adds up would count a ` +
        'revised result twice. Beside the name of the output, write "send: difference" to go on as before, or ' +
        '"send: whole" if its receiver keeps only the last revision of each meta.key.'
    );
  }
}
