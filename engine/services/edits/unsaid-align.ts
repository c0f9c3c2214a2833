import { Problem } from '../../model/api/problem';
import { dependsOnAlign } from '../../periods/periods';
import type { Solution } from '../../solution/solution';

/**
 * Throws a Problem if periods would move only because `align` has been left out, as it is in a file that was written when
 * every duration counted from 1970.
 */
export function refuseUnsaidAlign(current: Solution, next: Solution): void {
  const unsaid = [...next.stages.values()].flatMap(({ address, stream, step: { name, traits } }) => {
    const { period, bounds } = traits;
    const wasUtc = current.stages.get(address)?.step.traits.bounds.align === 'utc';
    const moves = wasUtc && period !== undefined && dependsOnAlign(period, stream.definition.time.zone);
    return moves && bounds.align === undefined ? `${stream.name}/${name}` : [];
  });
  if (unsaid.length > 0) {
    throw new Problem(
      409,
      `The periods of ${unsaid.join(', ')} count from 1970 in UTC, but this definition has no "align" there, which ` +
        'would move their bounds. Beside the period or size, write "align: utc" to go on as before, or "align: zone" ' +
        "to have days begin at midnight in the stream's zone, and weeks on Monday."
    );
  }
}
