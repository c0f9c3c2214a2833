import type { Stream } from '../core/streams/stream';
import type { Solution } from '../core/solution/solution';
import { connectorKindOf } from '../model/definition/connectors';

import type { Hosted } from './hosted';
import { resultsLedger } from './ledgers';

function keyOf(output: string): string {
  return `output/${output}`;
}

/** The number of the last result that the output has delivered. */
export function cursorOf({ positions }: Stream, output: string): number {
  return Number(positions.get(keyOf(output)) ?? 0);
}

export function moveCursor({ positions }: Stream, output: string, number: number): void {
  positions.set(keyOf(output), String(number));
}

/** Results after this number are still owed to an output. */
export function deliveredUpTo(stream: Stream): number {
  return Math.min(...stream.definition.outputs.map(({ name }) => cursorOf(stream, name)));
}

/**
 * Gives new outputs their cursors in the commit that adds them, so that no result slips by. One that comes as another
 * of its kind goes has been renamed, and takes over what that is owed.
 */
export function placeCursors(hosted: Hosted, previous: Solution | undefined): void {
  for (const stream of hosted.solution.streams.values()) {
    const { outputs } = stream.definition;
    const before = previous?.streamWithId(stream.id)?.definition.outputs ?? [];
    const gone = before.filter((old) => !outputs.some(({ name }) => name === old.name));
    for (const output of outputs.filter(({ name }) => !before.some((old) => old.name === name))) {
      const replaced = gone.filter((old) => connectorKindOf(old) === connectorKindOf(output));
      const fresh = output.start === 'earliest' ? 0 : hosted.ledgerEnd(resultsLedger(stream));
      const inherited = replaced.map(({ name }) => cursorOf(stream, name));
      moveCursor(stream, output.name, inherited.length > 0 ? Math.min(...inherited) : fresh);
    }
    gone.forEach(({ name }) => stream.positions.delete(keyOf(name)));
  }
}
