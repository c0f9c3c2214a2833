import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Parent } from '../plan/aggregate-kpi';
import type { Level } from '../plan/level';

import type { Cell, Node } from './cell';
import type { Graph } from './graph';

/** Stands for a path that passes no node of the level. */
const NO_PARENT: Parent = { values: {} };

/** Finds the nearest nodes of a level above cells. It remembers them, so it lasts only while no node is placed. */
export class Parents {
  private readonly byNode = new Map<Node, Parent>();
  private readonly byLevel: Array<Map<Cell, readonly Parent[]>> = [];

  above(start: Cell | undefined, level: Level): readonly Parent[] {
    if (!start) {
      return [NO_PARENT];
    }
    const known = (this.byLevel[level.index] ??= new Map());
    const parents = known.get(start) ?? this.search(start, level);
    known.set(start, parents);
    return parents;
  }

  /** A cell that lies below the same nodes as `start`, but only along the paths through the `chosen` parents. */
  cellThrough(graph: Graph, start: Cell, level: Level, chosen: readonly Parent[]): Cell | undefined {
    const copies = new Map<Cell, Cell | undefined>();
    // A recursive level can be deeper than the call stack.
    const stack = [start];
    for (let cell = stack.at(-1); cell; cell = stack.at(-1)) {
      const parent = this.parentAt(cell, level);
      const waiting = parent ? [] : cell.parents.filter((each) => !copies.has(each));
      if (waiting.length > 0) {
        stack.push(...waiting);
        continue;
      }
      stack.pop();
      const above = new Set(parent ? [] : cell.parents.flatMap((each) => copies.get(each) ?? []));
      copies.set(cell, parent && chosen.includes(parent) ? cell : copyBelow(graph, cell, [...above]));
    }
    return copies.get(start);
  }

  private search(start: Cell, level: Level): Parent[] {
    const found = new Set<Parent>();
    const cells = new Set([start]);
    for (const cell of cells) {
      const parent = this.parentAt(cell, level);
      if (parent) {
        found.add(parent);
      } else {
        cell.parents.forEach((each) => cells.add(each));
      }
    }
    return [...found];
  }

  /** Nothing if a path upwards has yet to reach the level. */
  private parentAt({ node, parents }: Cell, level: Level): Parent | undefined {
    if (node?.level !== level) {
      return parents.length === 0 || (node && node.level.index > level.index) ? NO_PARENT : undefined;
    }
    const parent = this.byNode.get(node) ?? { values: ownValuesOf(node) };
    this.byNode.set(node, parent);
    return parent;
  }
}

/** What this engine's stream of the level has said of the node. */
export function ownValuesOf({ report }: Node): Fields {
  return report === undefined ? {} : (parseJson(report) as Fields);
}

export function hasParents(cell: Cell, parents: readonly Cell[]): boolean {
  return parents.length === cell.parents.length && parents.every((each, at) => each === cell.parents[at]);
}

function copyBelow(graph: Graph, cell: Cell, parents: readonly Cell[]): Cell | undefined {
  if (parents.length === 0 || (parents.length === 1 && !cell.node)) {
    return parents[0];
  }
  return hasParents(cell, parents) ? cell : graph.cellBelow(parents, cell.node?.level, cell.node?.key);
}
