import { Gauge, Registry } from 'prom-client';

import type { Hosted } from '../../partition/hosted';
import type { Member } from '../member';
import { listOf, poolOf } from '../partitions';

interface CollectionHealth {
  collection: string;
  missing: string[];
  waiting: number;
}

/** The collections that the solutions use, and how many of their events wait for each. */
export function collectionsOf(
  { directory, partitions }: Member,
  solutions: ReadonlyArray<Pick<Hosted, 'solution'>>
): CollectionHealth[] {
  const stages = solutions.flatMap(({ solution }) => [...solution.stages.values()]);
  return Array.from(new Set(stages.map(({ collection }) => collection)), (collection) => {
    const owners = new Set(stages.filter((stage) => stage.collection === collection).map(({ address }) => address));
    return {
      collection,
      missing: poolOf(collection, partitions).partitions.filter(directory.isMissing),
      waiting: directory.waitingFor(({ target }) => owners.has(target)),
    };
  });
}

export function warningsFor(member: Member, solutions: readonly Hosted[]): string[] {
  return collectionsOf(member, solutions)
    .filter(({ missing }) => missing.length > 0)
    .map(({ collection, missing, waiting }) => {
      const what = missing.length === member.partitions ? `the collection "${collection}"` : listOf(missing);
      return `No engine runs ${what}. The input waits: ${waiting} events so far.`;
    });
}

export function metricsFor(member: Member, solutions: readonly Hosted[]): Promise<string> {
  const registry = new Registry();
  const gauge = (name: string, help: string): Gauge =>
    new Gauge({ name, help, labelNames: ['collection'], registers: [registry] });
  const missingGauge = gauge('weir_partitions_missing', 'Partitions that no engine runs.');
  const waitingGauge = gauge('weir_events_waiting', 'Events that are on their way to a partition.');
  for (const { collection, missing, waiting } of collectionsOf(member, solutions)) {
    missingGauge.set({ collection }, missing.length);
    waitingGauge.set({ collection }, waiting);
  }
  return registry.metrics();
}
