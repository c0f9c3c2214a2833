import { NO_KEY } from '../../state/key-index';
import type { Fields } from '../../values/value';
import type { Level } from '../plan/level';

import type { Subtotal } from './subtotal';

/** A few leaves of one cell. */
export interface Bucket {
  readonly cell: Cell;
  /** Their slots. */
  readonly leaves: number[];
  readonly subtotal: Subtotal;
  /** The cells that its disputed leaves give something to. */
  disputedIn: readonly Cell[] | undefined;
}

/** What users see: one key of one level. */
export class Node {
  readonly cells = new Set<Cell>();
  /** On a level with a stream: the cell whose parents the node's report names. */
  mainCell: Cell | undefined;
  /** The JSON that the level's stream gave for it, here and on back ends. */
  report: string | undefined;
  remoteReports: Map<string, string> | undefined;
  remoteLabel: string | null = null;
  label: string | null = null;
  labelTime: bigint | undefined;
  /** The slot of the leaf that gave the label, if one did. */
  labelSlot: number | undefined;
  /** Set by `limitResult`: the node is not shown, and feeds nothing. */
  excluded = false;
  visible = false;
  /** All its leaves: the tree of its only cell, or else its own `sum`. */
  total: Subtotal | undefined;
  sum: Subtotal | undefined;
  /** The KPIs, with no defaults filled in. Unless some run over levels, they are left to whoever reads the node. */
  values: Fields | undefined;
  /** For each level at or below its own that KPIs run over, the subtotal of that level's nodes. */
  overLevels: Array<Subtotal | undefined> | undefined;
  /** What the node gives to the KPIs that run over its level. */
  share: Subtotal | undefined;

  constructor(
    readonly level: Level,
    readonly key: string,
    readonly remote: string | undefined
  ) {}

  /** Its own values: its report, or failing that a back end's. */
  get anyReport(): string | undefined {
    return this.report ?? this.remoteReports?.values().next().value;
  }

  get id(): string {
    return nodeId(this.key, this.remote);
  }
}

export function nodeId(key: string, remote: string | undefined): string {
  return remote === undefined ? key : `${remote}/${key}`;
}

const NO_CELLS: ReadonlySet<Cell> = new Set();

/**
 * A node as seen along one path. Leaves that name the same node with different parents get a cell each, so a parent
 * takes only the leaves that name it. A cell with no node joins the leaves that have the same several parents.
 */
export class Cell {
  parents: readonly Cell[] = [];
  /** Most cells are on the lowest level, and need no set of their own. */
  children = NO_CELLS;
  /** How many of the children are on the same level. */
  peers = 0;
  buckets: Bucket[] = [];
  /** What a back end, or the node's own report, puts here. It keeps the cell in being. */
  given: Subtotal | undefined;
  /** What the disputed leaves of other cells' buckets put here. That too keeps it in being. */
  disputed: Map<Bucket, Subtotal> | undefined;
  /** The leaves that are reached from here without passing a cell with several parents: its only part, or its `sum`. */
  tree: Subtotal | undefined;
  sum: Subtotal | undefined;
  /** The cells below with several parents. Their trees and this one's hold each leaf below exactly once. */
  shared: ReadonlySet<Cell> | undefined;
  /** While it is out of date: how many of its children are too. */
  waitingFor: number | undefined;
  needsSum = false;
  removed = false;
  /** Its entry in the index of paths. */
  pathHandle = NO_KEY;

  constructor(
    readonly serial: number,
    readonly node: Node | undefined,
    readonly path: string | undefined
  ) {}

  addChild(child: Cell): void {
    this.children = (this.children === NO_CELLS ? new Set<Cell>() : (this.children as Set<Cell>)).add(child);
  }

  deleteChild(child: Cell): void {
    (this.children as Set<Cell>).delete(child);
  }
}
