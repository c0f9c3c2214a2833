import type { StreamDefinition } from '../model/definition/stream';

import { type Identity, type Lineage, identityIn } from './lineage';

type SourceNumbers = NonNullable<Identity['sourceNumbers']>;

function asListed({ from = [] }: StreamDefinition, lineage: Lineage): SourceNumbers {
  return from.map((source, index) => [identityIn(lineage, [source]).id, index]);
}

function knownOf(stream: StreamDefinition, lineage: Lineage): Map<string, number> {
  return new Map(identityIn(lineage, [stream.name]).sourceNumbers ?? asListed(stream, lineage));
}

/** In the order of `from`. */
export function sourceNumbersOf(stream: StreamDefinition, lineage: Lineage): number[] {
  const known = knownOf(stream, lineage);
  return asListed(stream, lineage).map(([id, index]) => known.get(id) ?? index);
}

/**
 * What the next lineage must say of a stream's sources, if anything. One that stays or comes back keeps its number. Any
 * other takes the lowest that is free, since it may bring the same results as the one that it replaces.
 */
export function nextSourceNumbers(
  ...[[old, oldLineage], [stream, lineage]]: [
    before: readonly [StreamDefinition, Lineage],
    after: readonly [StreamDefinition, Lineage],
  ]
): SourceNumbers | undefined {
  const known = knownOf(old, oldLineage);
  const listed = asListed(stream, lineage);
  const wasRead = new Set(asListed(old, oldLineage).map(([id]) => id));
  const rank = (id: string): number => (wasRead.has(id) ? 0 : known.has(id) ? 1 : 2);
  const taken = new Set<number>();
  for (const [id] of listed.toSorted(([one], [other]) => rank(one) - rank(other))) {
    let number = known.get(id) ?? 0;
    while (taken.has(number)) {
      number += 1;
    }
    taken.add(number);
    known.set(id, number);
  }
  return JSON.stringify([...known]) === JSON.stringify(listed) ? undefined : [...known];
}
