import type { Hosted } from '../../partition/hosted';
import type { Stream } from '../../streams/stream';

function keyOf({ id }: Stream): string {
  return `corrected/${id}`;
}

/** How many commits have corrected a stream's events. After the first, results that no aggregate made may be out of date. */
export function correctionsOf({ solution }: Hosted, root: Stream): number {
  return Number(solution.agenda.corrections.get(keyOf(root)) ?? 0);
}

/** The solution must have been touched. */
export function countCorrection(hosted: Hosted, root: Stream): void {
  hosted.solution.agenda.corrections.set(keyOf(root), String(correctionsOf(hosted, root) + 1));
}
