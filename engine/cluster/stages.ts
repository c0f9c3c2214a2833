import type { StatefulFunction } from '../operators/operator';
import { Aggregator } from '../sessions/aggregator';
import type { Solution } from '../solution/solution';
import type { Step, Stream } from '../streams/stream';
import type { Fields } from '../values/value';
import { Problem } from '../model/api/problem';
import { DEFAULT_COLLECTION } from '../model/definition/common';

/** A stateful function, and where it runs. */
export interface Stage {
  /** Names its state in every partition. */
  owner: string;
  stream: Stream;
  step: Step;
  function: StatefulFunction;
  collection: string;
  /** The stage that feeds it, in its own stream or in one before. */
  previous: Stage | undefined;
}

const known = new WeakMap<Solution, ReadonlyMap<string, Stage>>();

/** By owner. Each comes after those that feed it. */
export function stagesOf(solution: Solution): ReadonlyMap<string, Stage> {
  const stages = known.get(solution) ?? findStages(solution);
  known.set(solution, stages);
  return stages;
}

function findStages(solution: Solution): Map<string, Stage> {
  const stages = new Map<string, Stage>();
  const lastOf = new Map<string | undefined, Stage | undefined>();
  for (const stream of solution.streams.values()) {
    let previous = lastOf.get(stream.definition.from);
    for (const step of stream.steps) {
      const { aggregate, window, script } = step.definition;
      if (step.function.journal) {
        const { owner } = step.function.journal;
        const collection =
          (aggregate ?? window ?? script)?.collection ?? stream.definition.collection ?? DEFAULT_COLLECTION;
        previous = { owner, stream, step, function: step.function, collection, previous };
        stages.set(owner, previous);
      }
    }
    lastOf.set(stream.name, previous);
  }
  return stages;
}

function nameOf({ stream, step }: Stage): string {
  return `${stream.name}/${step.name}`;
}

/** The owners of the stages that lead to this one, and then its own. */
export function pathTo(stage: Stage): string[] {
  return [...(stage.previous ? pathTo(stage.previous) : []), stage.owner];
}

/** Everything in a solution that parcels are addressed to, in the order in which events pass it. */
export function targetsOf(solution: Solution): string[] {
  return [...stagesOf(solution).keys(), ...Array.from(solution.streams.values(), ({ record }) => record.owner)];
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
export function solePartitionOf({ owner }: Stage, partitions: number): number {
  return hashOf('', hashOf(owner)) % partitions;
}

/** Gives the function that picks an item's partition. */
export function routerOf(stage: Stage, partitions: number): (data: Fields) => number {
  const { owner, function: next } = stage;
  const sole = solePartitionOf(stage, partitions);
  const seed = hashOf(owner);
  return (data) => {
    const key = next.keyOf(data);
    return next instanceof Aggregator ? hashOf(key, seed) % partitions : sole;
  };
}

/** The stage whose partitions would each hand on their own piece of a batch. A window's buffer is whole in one. */
function splitterBefore({ previous }: Stage): Stage | undefined {
  if (!previous || previous.step.kind === 'window') {
    return undefined;
  }
  const isSpread = previous.function instanceof Aggregator && previous.function.grouping.fields.length > 0;
  return isSpread ? previous : splitterBefore(previous);
}

/** Throws a Problem if the solution would not mean in a cluster what it means in one engine. */
export function refuseUnfit(solution: Solution): void {
  for (const stage of stagesOf(solution).values()) {
    const splitter = stage.step.definition.aggregate?.close.batchEnd ? splitterBefore(stage) : undefined;
    if (splitter) {
      throw new Problem(
        400,
        `In a cluster, ${nameOf(stage)} cannot close at the end of a batch: ${nameOf(splitter)} runs in many ` +
          'partitions, and each would end a batch of its own. Put a window between the two, or close it in another way.'
      );
    }
  }
}
