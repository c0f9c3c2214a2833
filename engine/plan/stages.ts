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
  /** The stage that feeds it, in its own stream or in one before. */
  previous: Stage<Stream> | undefined;
}

/** By address. Each comes after those that feed it, if the streams do. */
export function stagesOf<Stream extends Outline & { definition: { collection?: string | undefined } }>(
  streams: Iterable<Stream>
): Map<string, Stage<Stream>> {
  const stages = new Map<string, Stage<Stream>>();
  const lastOf = new Map<Stream | undefined, Stage<Stream> | undefined>();
  for (const stream of streams) {
    let previous = lastOf.get(stream.source);
    for (const [index, step] of stream.steps.entries()) {
      const { address, traits } = step;
      if (address !== undefined) {
        const collection = traits.collection ?? stream.definition.collection ?? DEFAULT_COLLECTION;
        previous = { address, stream, step, index, collection, previous };
        stages.set(address, previous);
      }
    }
    lastOf.set(stream, previous);
  }
  return stages;
}

/** The addresses of the stages that lead to this one, and then its own. */
export function pathTo({ previous, address }: Stage): string[] {
  return [...(previous ? pathTo(previous) : []), address];
}
