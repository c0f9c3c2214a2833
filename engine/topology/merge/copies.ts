import type { LeafCopy, LeafQuestions } from '../../model/api/partials';
import type { Sliced } from '../sliced';

import type { RosterView } from './roster';

const COPY_COST = 3;

export interface Choice {
  /** By roster, the positions of the copies that give way to a newer one. */
  without: LeafQuestions['without'];
  /** Whether the answers, as they are, count each leaf once. */
  countsOnce: boolean;
  /** Whether what they count is the newest copy of each. */
  countsNewest: boolean;
}

interface Rivals {
  newest: LeafCopy;
  newestIn: RosterView;
  countedIn: RosterView | undefined;
}

/**
 * Picks the newest copy of each leaf. Among equals it is that of the last roster. The `absent` ones are as missing back
 * ends last gave them: they count nothing, but an older copy does not stand in for theirs.
 */
export function* chooseCopies(views: readonly RosterView[], absent: readonly RosterView[]): Sliced<Choice> {
  const choice: Choice = { without: {}, countsOnce: true, countsNewest: true };
  const leaves = new Map<string, Rivals>();
  for (const view of [...absent, ...views]) {
    const isPresent = views.includes(view);
    for (const copy of view.copies) {
      const [, leaf, , , isCounted] = copy;
      const rivals = leaves.get(leaf) ?? { newest: copy, newestIn: view, countedIn: undefined };
      leaves.set(leaf, rivals);
      if (!isOlder(copy, rivals.newest)) {
        rivals.newest = copy;
        rivals.newestIn = view;
      }
      if (isCounted && isPresent) {
        choice.countsOnce &&= (rivals.countedIn ?? view) === view;
        rivals.countedIn = view;
      }
      yield COPY_COST;
    }
  }
  for (const view of views) {
    for (const [position, leaf] of view.copies) {
      const { newestIn, countedIn } = leaves.get(leaf) as Rivals;
      const isAway = absent.includes(newestIn);
      choice.countsOnce &&= isAway || countedIn !== undefined;
      choice.countsNewest &&= countedIn === (isAway ? undefined : newestIn);
      if (newestIn !== view) {
        (choice.without[view.fingerprints.id] ??= []).push(position);
      }
      yield 1;
    }
  }
  return choice;
}

function isOlder([, , time, lastEvent]: LeafCopy, [, , otherTime, otherLastEvent]: LeafCopy): boolean {
  return time === otherTime ? BigInt(lastEvent) < BigInt(otherLastEvent) : BigInt(time) < BigInt(otherTime);
}
