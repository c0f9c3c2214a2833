import { Problem } from '../model/api/problem';
import type { Solution } from '../solution/solution';
import type { Stage } from '../streams/stream';

function nameOf({ stream, step }: Stage): string {
  return `${stream.name}/${step.name}`;
}

/** Everything in a solution that messages are addressed to, in the order in which events pass it. */
export function targetsOf(solution: Solution): string[] {
  return [...solution.stages.keys(), ...Array.from(solution.streams.values(), ({ address }) => address)];
}

/** FNV-1a, and a last mix so that its low bits depend on all the others. Stored sessions lie where it puts them. */
function hashOf(text: string, seed = 0x811c9dc5): number {
  let hash = seed;
  for (let index = 0; index < text.length; index += 1) {
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return (hash ^ (hash >>> 13)) >>> 0;
}

/** `deduplicate` runs in one partition: spread by id, it would reorder each group's events and break up their batch. */
export function partitionOf({ address, step }: Stage, group: string, partitions: number): number {
  return hashOf(step.aggregator ? group : '', hashOf(address)) % partitions;
}

/** The stages whose partitions would each hand on their own piece of a batch. A window's buffer is whole in one. */
function splittersBefore({ previous }: Stage): Stage[] {
  return previous.flatMap((stage) => {
    const { releasesBatches, holdsSessions, keyFields } = stage.step.traits;
    return releasesBatches ? [] : holdsSessions && keyFields.length > 0 ? stage : splittersBefore(stage);
  });
}

/** Throws a Problem if the solution would not mean in a cluster what it means in one engine. */
export function refuseUnfit(solution: Solution): void {
  for (const stage of solution.stages.values()) {
    if (stage.step.upstream.revisable && !stage.step.aggregator) {
      throw new Problem(
        400,
        `In a cluster, ${nameOf(stage)} cannot follow a function whose results may be revised: it runs in another ` +
          'partition, where a revision would be taken for a copy. Put it before that function.'
      );
    }
    const [splitter] = stage.step.traits.closesWithBatch ? splittersBefore(stage) : [];
    if (splitter) {
      throw new Problem(
        400,
        `In a cluster, ${nameOf(stage)} cannot close at the end of a batch: ${nameOf(splitter)} runs in many ` +
          'partitions, and each would end a batch of its own. Put a window between the two, or close it in another way.'
      );
    }
  }
}
