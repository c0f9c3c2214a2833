import type { AdHocFilters } from '../ad-hoc';
import { ChosenNodes, type NodeChoice } from '../nodes';

import { accepts, type Drafted, named } from './usable';

/** The nodes that this choice gives in the draft's topology, or in each if it names none. One that lacks the level gives none. */
export function nodesOf(
  { draft, solution }: Drafted,
  choice: Partial<NodeChoice>,
  adHoc?: AdHocFilters
): ChosenNodes[] {
  const found: ChosenNodes[] = [];
  for (const name of [...solution.core.topologies.keys()].filter(named(draft.topology, []))) {
    accepts(() => found.push(new ChosenNodes(solution, name, { parents: [], ...choice }, adHoc)));
  }
  return found;
}

export function levelChoices(drafted: Drafted): string[] {
  return nodesOf(drafted, {})
    .flatMap(({ summary }) => summary.levels.toReversed())
    .filter(({ history }) => history || drafted.draft.mode !== 'history')
    .map(({ name }) => name);
}

/** Those above the draft's level that have keys, and that level itself if its nodes have parents on it. */
export function parentLevelChoices(drafted: Drafted): string[] {
  return nodesOf(drafted, { level: drafted.draft.level }).flatMap(({ labelNames, level, summary }) => {
    const { levels } = drafted.solution.core.topology(summary.name).definition;
    const isRecursive = levels.some(({ name, parent }) => name === level.name && parent);
    return labelNames.filter((name) => name !== level.name || isRecursive);
  });
}

export function modeChoices(drafted: Drafted): string[] {
  return nodesOf(drafted, { level: drafted.draft.level }).flatMap(({ level }) =>
    level.history ? ['current', 'history', 'table'] : ['current', 'table']
  );
}
