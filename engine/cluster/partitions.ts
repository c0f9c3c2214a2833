import { Problem, type ProblemExtensions } from '../model/api/problem';

/** The partition that holds everything but open sessions and seen ids. Any engine can run it. */
export const COORDINATOR = 'home';

/** The number of a partition's space is the last three digits of its sessions' numbers. */
export const MAX_SPACES = 1000;

/** Partitions that the same engines share out: those of a collection, or home alone. */
export interface Pool {
  /** Null for home. */
  collection: string | null;
  partitions: string[];
}

export const COORDINATOR_POOL: Pool = { collection: null, partitions: [COORDINATOR] };

export function poolOf(collection: string, count: number): Pool {
  return { collection, partitions: Array.from({ length: count }, (_, index) => `${collection}/${index}`) };
}

export function placeOf(partition: string): { collection: string | null; index: number } {
  const [collection = '', index] = partition.split('/');
  return index === undefined ? { collection: null, index: 0 } : { collection, index: Number(index) };
}

export function listOf(partitions: readonly string[]): string {
  return `${partitions.length === 1 ? 'the partition' : 'the partitions'} ${partitions.join(', ')}`;
}

/** `consequence` says what has, or has not, been done. */
export function missingProblem(partitions: Iterable<string>, consequence: string, more?: ProblemExtensions): Problem {
  const missing = [...new Set(partitions)].sort((one, other) => one.localeCompare(other, 'en', { numeric: true }));
  return new Problem(503, `No engine answers for ${listOf(missing)}. ${consequence}`, { missing, ...more });
}
