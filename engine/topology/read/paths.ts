import type { Cell, Node } from '../rollup/cell';

/** The visible nodes above a member's cells, along any path: all of them, or the nearest on each. */
export function nodesAbove(member: object, own: Iterable<Cell>, reach: 'all' | 'nearest'): Set<Node> {
  const cells = new Set(own);
  const nodes = new Set<Node>();
  for (const { node, parents } of cells) {
    const isAbove = node !== undefined && node !== member && node.visible;
    if (isAbove) {
      nodes.add(node);
    }
    if (!node?.excluded && !(isAbove && reach === 'nearest')) {
      parents.forEach((parent) => cells.add(parent));
    }
  }
  return nodes;
}

/** The visible nodes above a member's cells, from the top, through the first of several parents. */
export function firstPath(member: object, own: Iterable<Cell>): Node[] {
  const path: Node[] = [];
  for (let cell = firstOf(own); cell; cell = firstOf(cell.parents)) {
    if (cell.node?.visible && cell.node !== member && cell.node !== path[0]) {
      path.unshift(cell.node);
    }
  }
  return path;
}

/** The choice depends on names alone, so that a path is the same after a restart. */
function firstOf(cells: Iterable<Cell>): Cell | undefined {
  const [first, ...others] = cells;
  if (others.length === 0 || !first) {
    return first;
  }
  return others.reduce((best, cell) => (orderOf(cell) < orderOf(best) ? cell : best), first);
}

/** Cells that are shown come first, then those nearest the leaves, and those with no parent last. */
function orderOf(cell: Cell): string {
  const step = (node: Cell['node']): string => (node?.visible ? `${node.level.index.toString(16)}${node.id}` : '~');
  const above = cell.parents.map(({ node }) => step(node === cell.node ? undefined : node)).sort()[0] ?? '~~';
  return `${step(cell.node)}\0${above}`;
}
