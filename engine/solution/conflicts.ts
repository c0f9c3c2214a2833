import type { Aggregator } from '../sessions/aggregator';

import type { Solution } from './solution';

/** The aggregator of `next` that takes over the sessions of `before`. */
export function successorOf(before: Aggregator, next: Solution | undefined): Aggregator | undefined {
  return next?.aggregators.find(({ stateId }) => stateId === before.stateId);
}

/** Whether each of its stream's functions, by id, comes before it. */
function sidesOf(aggregator: Aggregator): Map<string, boolean> {
  const { steps } = aggregator.setup.host;
  const own = steps.findIndex((step) => step.function === aggregator);
  return new Map(steps.map(({ id }, index) => [id, index < own]));
}

/** A function that has moved past an aggregator would meet what that holds twice, or never. */
function crossingOf(before: Aggregator, after: Aggregator): string | undefined {
  const [then, now] = [sidesOf(before), sidesOf(after)];
  const crossed = before.setup.host.steps.find(({ id }) => now.has(id) && now.get(id) !== then.get(id));
  return crossed && `"${crossed.name}" has moved past it`;
}

/** Why the sessions of `before` do not fit into `next`, if they do not. */
export function misfitOf(before: Aggregator, next: Solution | undefined): string | undefined {
  const after = successorOf(before, next);
  if (!after) {
    return 'it is removed';
  }
  const changed = after.constructor === before.constructor ? after.conflictsWith(before) : ['type'];
  return changed.length > 0 ? `its ${changed.join(' and ')} changed` : crossingOf(before, after);
}
