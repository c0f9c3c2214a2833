import type { Aggregator } from '../sessions/aggregator';

import type { Solution } from './solution';

/** The aggregator of `next` that takes over the sessions of `before`. */
export function successorOf(before: Aggregator, next: Solution | undefined): Aggregator | undefined {
  return next?.aggregators.find(({ owner }) => owner === before.owner);
}

/** Why the sessions of `before` do not fit into `next`, if they do not. */
export function misfitOf(before: Aggregator, next: Solution | undefined): string | undefined {
  const after = successorOf(before, next);
  if (!after) {
    return 'it is removed';
  }
  const changed = after.constructor === before.constructor ? after.conflictsWith(before) : ['type'];
  return changed.length > 0 ? `its ${changed.join(' and ')} changed` : undefined;
}
