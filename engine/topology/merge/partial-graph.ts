import { MAX_PARTIAL_CELLS, type PartialCell } from '../../model/api/partials';
import { RequestFault } from '../../values/errors';
import type { Level } from '../plan/level';
import type { Cell } from '../rollup/cell';
import type { Rollup } from '../rollup/rollup';
import type { Subtotal } from '../rollup/subtotal';
import type { Sliced } from '../sliced';

/** A cell of the answer. */
export interface Shipped {
  position: number;
  node: PartialCell['node'];
  parents: readonly Shipped[];
  parts: Subtotal[];
  /** The slots of the leaves that are in none of the parts. */
  leaves: number[];
}

/** A graph cut down to some of its levels. */
export class PartialGraph {
  readonly cells: Shipped[] = [];
  /** For each cell of the graph: itself if it is shipped, or else the nearest above it that are. */
  private readonly nearestByCell = new Map<Cell, readonly Shipped[]>();
  private readonly junctions = new Map<string, Shipped>();

  constructor(
    private readonly levels: readonly Level[],
    root: Cell
  ) {
    this.nearestByCell.set(root, [this.add(null, [])]);
  }

  /** Parents come before their children. */
  *everyCell({ plan, graph }: Rollup): Sliced<Cell[]> {
    const ordered = [graph.root];
    for (const level of plan.levels) {
      for (const { cells } of graph.nodesOf(level).values()) {
        cells.forEach((cell) => cell.parents.length === 0 && cell !== graph.root && ordered.push(cell));
        yield 1;
      }
    }
    const parentsSeen = new Map<Cell, number>();
    for (const cell of ordered) {
      for (const child of cell.children) {
        const seen = (parentsSeen.get(child) ?? 0) + 1;
        if (seen === child.parents.length) {
          ordered.push(child);
        } else {
          parentsSeen.set(child, seen);
        }
        yield 1;
      }
    }
    return ordered;
  }

  /** It is asked for each cell's parents first. */
  nearest(cell: Cell): readonly Shipped[] {
    const nearest = this.nearestByCell.get(cell) ?? this.ship(cell);
    this.nearestByCell.set(cell, nearest);
    return nearest;
  }

  joining(parents: readonly Shipped[]): Shipped {
    if (parents.length === 1 && parents[0]) {
      return parents[0];
    }
    const name = parents.map(({ position }) => position).join();
    const junction = this.junctions.get(name) ?? this.add(null, parents);
    this.junctions.set(name, junction);
    return junction;
  }

  add(node: PartialCell['node'], parents: readonly Shipped[]): Shipped {
    if (this.cells.length >= MAX_PARTIAL_CELLS) {
      const limit = MAX_PARTIAL_CELLS.toLocaleString('en');
      throw new RequestFault(
        'unprocessable',
        `The levels asked for have more than ${limit} nodes; list higher ones in "merge.levels"`
      );
    }
    const shipped = { position: this.cells.length, node, parents, parts: [], leaves: [] };
    this.cells.push(shipped);
    return shipped;
  }

  private ship({ node, parents }: Cell): readonly Shipped[] {
    if (node?.excluded) {
      return [];
    }
    const above = [...new Set(parents.flatMap((parent) => this.nearest(parent)))];
    const level = node ? this.levels.indexOf(node.level) : -1;
    if (!node || level < 0) {
      return above;
    }
    return [
      this.add({ level, id: node.key, label: node.label ?? node.remoteLabel, row: node.anyReport ?? null }, above),
    ];
  }
}
