import type { TopologyPlan } from '../plan/plan';
import type { Cell } from '../rollup/cell';
import type { Graph } from '../rollup/graph';
import { Subtotal } from '../rollup/subtotal';
import type { Sliced } from '../sliced';

import type { Answer, AnsweredCell } from './answer';

const CELL_COST = 5;

/** For each back end its answer, or nothing if it gave no usable one. */
export type Round = ReadonlyMap<string, Answer | undefined>;

interface Placed {
  cells: Cell[];
  /** Nothing if it has never answered. */
  answer: Answer | undefined;
}

/** The cells that back ends give to a front end's graph. */
export class BackEnds {
  /** Those that have never answered, so that any node may be theirs. */
  missingEverywhere: readonly string[] = [];
  private readonly placed = new Map<string, Placed>();
  private readonly mergesRows: boolean;

  constructor(
    plan: TopologyPlan,
    private readonly graph: Graph
  ) {
    this.mergesRows = plan.definition.merge?.mergeResult ?? true;
  }

  get bytes(): number {
    let bytes = 0;
    this.placed.forEach(({ answer }) => (bytes += answer?.bytes ?? 0));
    return bytes;
  }

  /** `names` are the back ends that are listed now, whether or not they have been asked. */
  *place(names: readonly string[], round: Round | undefined): Sliced {
    for (const name of this.placed.keys()) {
      if (!names.includes(name)) {
        yield* this.withdraw(name);
      }
    }
    for (const name of names) {
      const answer = round?.get(name);
      if (answer) {
        yield* this.withdraw(name);
        this.placed.set(name, { cells: yield* this.addCells(name, answer), answer });
      } else if (round?.has(name) || !this.placed.has(name)) {
        yield* this.markMissing(name);
      }
    }
    const missing = [...this.placed].flatMap(([name, { answer }]) => answer?.missing ?? [name]);
    this.missingEverywhere = missing.sort();
  }

  private *withdraw(name: string): Sliced {
    for (const cell of this.placed.get(name)?.cells ?? []) {
      if (cell.node) {
        cell.node.remoteReports?.delete(name);
      }
      this.graph.give(cell, undefined);
      yield 1;
    }
    this.placed.delete(name);
  }

  /** Its cells stay, without their values, to say which nodes it feeds. */
  private *markMissing(name: string): Sliced {
    const placed = this.placed.get(name) ?? { cells: [this.addRoot(name)], answer: undefined };
    this.placed.set(name, placed);
    for (const cell of placed.cells) {
      const absent = new Subtotal();
      absent.naming = placed.answer ? (cell.given?.naming ?? 0) : 1;
      absent.missing = [name];
      this.graph.give(cell, absent);
      yield 1;
    }
  }

  private addRoot(name: string): Cell {
    const { graph } = this;
    const level = graph.root.node?.level;
    return graph.addCell(level && !this.mergesRows ? graph.node(level, '', name) : undefined, [graph.root]);
  }

  private *addCells(name: string, answer: Answer): Sliced<Cell[]> {
    const root = this.addRoot(name);
    const cells: Cell[] = [];
    for (const answered of answer.cells) {
      const cell = cells.length === 0 ? root : this.addCell(name, answered, answer, cells);
      // Even with no leaves, a back end has its own node for the root.
      this.graph.give(cell, answered.subtotal ?? (cell === root ? new Subtotal() : undefined));
      cells.push(cell);
      yield CELL_COST;
    }
    return cells;
  }

  private addCell(
    name: string,
    { node: named, parents: positions }: AnsweredCell,
    { top }: Answer,
    earlier: readonly Cell[]
  ): Cell {
    const { graph } = this;
    let parents = positions.map((position) => earlier[position] as Cell);
    if (!named) {
      return graph.addCell(undefined, parents);
    }
    const { level, key, label, report } = named;
    const node = graph.node(level, key, this.mergesRows ? undefined : name);
    if (level === top && level.stream !== undefined && this.mergesRows && parents.length > 0) {
      const peers = level.parent
        ? []
        : parents.filter((parent) => parent.node?.level === level && parent.node !== node);
      parents = [...peers, graph.mainCell(level, key)];
    }
    node.remoteLabel = label ?? node.remoteLabel;
    if (report !== null) {
      (node.remoteReports ??= new Map()).set(name, report);
    }
    return graph.addCell(node, parents);
  }
}
