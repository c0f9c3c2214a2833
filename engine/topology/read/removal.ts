import { Problem } from '../../model/api/problem';
import type { NodeRemoval } from '../../model/api/topologies';

import { Node } from '../rollup/cell';
import { levelNamed, memberNamed } from './listing';
import type { Views } from './views';
import type { Work } from '../work';

/** A row to remove: that of a leaf, or with a level's id, one from that level's stream. */
export interface RowName {
  level?: string;
  key: string;
}

/** The rows that make a node exist, from the bottom up. */
export function* rowsToRemove(views: Views, { level: levelName, id, below }: NodeRemoval): Work<RowName[]> {
  const level = levelNamed(views.rollup.plan, levelName);
  const member = memberNamed(views, level, id);
  if (!(member instanceof Node)) {
    return [{ key: member.key }];
  }
  if (!below && !views.childrenOf(member).next().done) {
    throw new Problem(409, `The ${level.name} "${id}" has others below it: move them, or remove them too with "below"`);
  }
  const leaves: RowName[] = [];
  const nodes = new Set<Node>();
  const cells = new Set(member.cells);
  for (const { node, children, buckets } of cells) {
    if (node?.row !== undefined) {
      nodes.add(node);
    }
    children.forEach((child) => cells.add(child));
    for (const bucket of buckets) {
      leaves.push(...bucket.leaves.map(({ key }) => ({ key })));
      yield bucket.leaves.length;
    }
    yield 1;
  }
  if (leaves.length + nodes.size === 0 && !level.isRoot) {
    throw new Problem(409, `The ${level.name} "${id}" comes from a back end or from the definition: remove it there`);
  }
  return [...leaves, ...[...nodes].reverse().map(({ level, key }) => ({ level: level.id, key }))];
}
