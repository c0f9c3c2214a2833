import type { NodeRemoval } from '../../model/api/topologies';
import { RequestFault } from '../../values/errors';
import type { ReportName } from '../reports/reports';
import { Node } from '../rollup/cell';
import type { Allowance, Sliced } from '../sliced';

import { levelNamed, memberNamed } from './listing';
import type { Views } from './views';

const NAME_BYTES = 80;

/** The reports that make a node exist, from the bottom up. */
export function* reportsToRemove(
  views: Views,
  { level: levelName, id, below }: NodeRemoval,
  memory: Allowance
): Sliced<ReportName[]> {
  const level = levelNamed(views.rollup.plan, levelName);
  const member = memberNamed(views, level, id);
  if (!(member instanceof Node)) {
    return [{ key: member.key }];
  }
  if (!below && !views.childrenOf(member).next().done) {
    throw new RequestFault(
      'conflict',
      `The ${level.name} "${id}" has others below it: move them, or remove them too with "below"`
    );
  }
  const leaves: ReportName[] = [];
  const nodes = new Set<Node>();
  const cells = new Set(member.cells);
  for (const { node, children, buckets } of cells) {
    if (node?.report !== undefined) {
      nodes.add(node);
    }
    children.forEach((child) => cells.add(child));
    for (const bucket of buckets) {
      const keys = bucket.leaves.map((slot) => views.rollup.leaves.table.slots.keyOf(slot));
      memory.grow(keys.reduce((bytes, key) => bytes + NAME_BYTES + key.length, 0));
      leaves.push(...keys.map((key) => ({ key })));
      yield bucket.leaves.length;
    }
    yield 1;
  }
  if (leaves.length + nodes.size === 0 && !level.isRoot) {
    throw new RequestFault(
      'conflict',
      `The ${level.name} "${id}" comes from a back end or from the definition: remove it there`
    );
  }
  return [...leaves, ...[...nodes].reverse().map(({ level, key }) => ({ level: level.id, key }))];
}
