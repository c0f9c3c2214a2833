import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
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

function unkeptKeyOf({ id }: Stream): string {
  return `unkept/${id}`;
}

/** Call it as the stream's events begin to be kept. Its results so far are then out of reach of any correction. */
export function noteUnkept(hosted: Hosted, root: Stream, stream: Stream): void {
  if (correctionsOf(hosted, root) === 0) {
    hosted.solution.agenda.corrections.set(unkeptKeyOf(stream), String(hosted.ledgerEnd(resultsLedger(stream))));
  }
}

/** The number of the last result that a stream stored before its events were kept. */
export function lastUnkept({ solution }: Hosted, stream: Stream): number {
  return Number(solution.agenda.corrections.get(unkeptKeyOf(stream)) ?? 0);
}
