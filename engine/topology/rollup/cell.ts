import type { Fields } from '../../values/value';

import type { Level } from '../plan/level';
import type { Reading } from '../plan/measure';
import type { Row } from '../leaves/row';
import type { Tally } from './tally';

export interface Leaf {
  readonly key: string;
  readonly row: Row;
  readonly label: string | null;
  readonly stale: boolean;
  /** Whether it makes the nodes that it names exist. */
  readonly names: boolean;
  /** One for each KPI over leaves. */
  readonly readings: readonly Reading[];
  bucket: Bucket | undefined;
}

export interface Bucket {
  readonly cell: Cell;
  readonly leaves: Leaf[];
  /** Absent from when a leaf changes until it is added up again. */
  tally: Tally | undefined;
}

/** What users see: one key of one level. */
export class Node {
  readonly cells = new Set<Cell>();
  /** On a level with a stream: the cell whose parents the node's row names. */
  home: Cell | undefined;
  /** The JSON that the level's stream gave for it, here and on back ends. */
  row: string | undefined;
  remoteRows: Map<string, string> | undefined;
  remoteLabel: string | null = null;
  label: string | null = null;
  labelTime: bigint | undefined;
  /** Set by `limitResult`: the node is not shown, and feeds nothing. */
  excluded = false;
  visible = false;
  total: Tally | undefined;
  /** The KPIs, with no defaults filled in. Unless some run over levels, they are left to whoever reads the node. */
  values: Fields | undefined;
  /** For each level below that KPIs run over, the tally of its nodes. */
  overTallies: Array<Tally | undefined> = [];
  /** What the node gives to the KPIs that run over its level. */
  readings: readonly Reading[] = [];

  constructor(
    readonly level: Level,
    readonly key: string,
    readonly remote: string | undefined
  ) {}

  /** Its own values: its row, or failing that a back end's. */
  get ownRow(): string | undefined {
    return this.row ?? this.remoteRows?.values().next().value;
  }

  get id(): string {
    return nodeId(this.key, this.remote);
  }
}

export function nodeId(key: string, remote: string | undefined): string {
  return remote === undefined ? key : `${remote}/${key}`;
}

/**
 * A node as seen along one path. Leaves that name the same node with different parents get a cell each, so a parent
 * takes only the leaves that name it. A cell with no node joins the leaves that have the same several parents.
 */
export class Cell {
  parents: readonly Cell[] = [];
  readonly children = new Set<Cell>();
  /** How many of the children are on the same level. */
  peers = 0;
  readonly buckets: Bucket[] = [];
  /** What a back end, or the node's own row, puts here. It keeps the cell in being. */
  given: Tally | undefined;
  /** The leaves that are reached from here without passing a cell with several parents. */
  tree: Tally | undefined;
  /** The cells below with several parents. Their trees and this one's hold each leaf below exactly once. */
  shared: ReadonlySet<Cell> | undefined;
  /** While it is out of date: how many of its children are too. */
  waitingFor: number | undefined;
  needsSum = false;
  removed = false;

  constructor(
    readonly serial: number,
    readonly node: Node | undefined,
    readonly path: string | undefined
  ) {}
}
