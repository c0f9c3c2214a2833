import { DEFAULT_COLLECTION } from '../model/definition/common';

import type { Outline } from './outline';

/** A function with state, and what follows it up to the next. Its rows can be shared out among partitions by key. */
export interface Stage<Stream extends Outline = Outline> {
  address: string;
  stream: Stream;
  step: Stream['steps'][number];
  /** The place of its function in the stream. */
  index: number;
  /** The pool of engines that runs it. */
  collection: string;
  /** The stages that feed it: one in its own stream, or those of the streams before. */
  previous: ReadonlyArray<Stage<Stream>>;
}

/** By address. Each comes after those that feed it, if the streams do. */
export function stagesOf<Stream extends Outline & { definition: { collection?: string | undefined } }>(
  streams: Iterable<Stream>
): Map<string, Stage<Stream>> {
  const stages = new Map<string, Stage<Stream>>();
  const lastOf = new Map<Stream, Stage<Stream>['previous']>();
  for (const stream of streams) {
    let previous = [...new Set(stream.sources.flatMap((source) => lastOf.get(source) ?? []))];
    for (const [index, step] of stream.steps.entries()) {
      const { address, traits } = step;
      if (address !== undefined) {
        const collection = traits.collection ?? stream.definition.collection ?? DEFAULT_COLLECTION;
        const stage = { address, stream, step, index, collection, previous };
        stages.set(address, stage);
        previous = [stage];
      }
    }
    lastOf.set(stream, previous);
  }
  return stages;
}

/** The addresses of the stages that lead to this one, and then its own. */
export function pathTo({ previous, address }: Stage): string[] {
  return [...new Set(previous.flatMap(pathTo)), address];
}
