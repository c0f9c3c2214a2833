import type { Level } from '../plan/level';
import type { TopologyPlan } from '../plan/plan';

import { type Bucket, Cell, Node, nodeId } from './cell';
import { PathIndex } from './path-index';
import type { Subtotal } from './subtotal';
import { Subtotals } from './subtotals';

/** On the heap, with their places in sets and maps, and without their texts. */
export const NODE_BYTES = 350;
export const CELL_BYTES = 300;
const LINK_BYTES = 40;
const DISPUTED_BYTES = 200;
const VALUE_BYTES = 40;

/** The cells and nodes of a topology, and which cells have changed. */
export class Graph {
  /** Above everything, whether or not a level shows it. */
  readonly root: Cell;
  readonly paths = new PathIndex();
  readonly subtotals: Subtotals;
  /** For each level, those of the KPIs that run over it. */
  readonly overLevel: readonly Subtotals[];
  private readonly nodesByLevel: Array<Map<string, Node>>;
  private readonly visibleCounts: number[];
  private readonly cellsByPath = new Map<string, Cell>();
  private readonly remotes = new Set<string>();
  private readonly keepsValues: boolean;
  private readonly nodeBytes: number;
  private touched = new Set<Cell>();
  private serials = 0;
  private heapBytes = 0;

  constructor({ levels, kpis }: TopologyPlan) {
    this.subtotals = new Subtotals(kpis.overLeaves);
    this.overLevel = kpis.overLevel.map((each) => new Subtotals(each));
    this.keepsValues = kpis.runOverLevels;
    this.nodeBytes = NODE_BYTES + (this.keepsValues ? VALUE_BYTES * (5 + kpis.names.length) : 0);
    this.nodesByLevel = levels.map(() => new Map());
    this.visibleCounts = levels.map(() => 0);
    const rootLevel = levels.find((level) => level.isRoot);
    this.root = this.addCell(rootLevel && this.node(rootLevel, ''), []);
  }

  get bytes(): number {
    const subtotals = this.overLevel.reduce((sum, { bytes }) => sum + bytes, this.subtotals.bytes);
    return this.heapBytes + this.paths.bytes + subtotals;
  }

  nodesOf(level: Level): Map<string, Node> {
    return this.nodesByLevel[level.index] ?? new Map();
  }

  visibleCountOf(level: Level): number {
    return this.visibleCounts[level.index] ?? 0;
  }

  /** The node of a key, and the unmerged ones that back ends have for it. */
  nodesWithKey(level: Level, key: string): Node[] {
    return [undefined, ...this.remotes].flatMap((remote) => this.nodesOf(level).get(nodeId(key, remote)) ?? []);
  }

  node(level: Level, key: string, remote?: string): Node {
    const nodes = this.nodesOf(level);
    let node = nodes.get(nodeId(key, remote));
    if (!node) {
      node = new Node(level, key, remote);
      nodes.set(node.id, node);
      this.heapBytes += this.nodeBytes + key.length;
    }
    if (remote !== undefined) {
      this.remotes.add(remote);
    }
    return node;
  }

  setVisible(node: Node, visible: boolean): void {
    this.visibleCounts[node.level.index] = this.visibleCountOf(node.level) + Number(visible) - Number(node.visible);
    node.visible = visible;
  }

  setLabel(node: Node, label: string | null): void {
    this.heapBytes += textBytes(label) - textBytes(node.label);
    node.label = label;
  }

  setReport(node: Node, json: string | undefined): void {
    // Parsed into the node's values, it takes about twice as much again.
    this.heapBytes += (this.keepsValues ? 3 : 1) * (textBytes(json) - textBytes(node.report));
    node.report = json;
  }

  setShared(cell: Cell, shared: ReadonlySet<Cell> | undefined): void {
    this.heapBytes += LINK_BYTES * ((shared?.size ?? -4) - (cell.shared?.size ?? -4));
    cell.shared = shared;
  }

  addCell(node: Node | undefined, parents: readonly Cell[], path?: string): Cell {
    const cell = new Cell(this.serials++, node, path);
    this.heapBytes += CELL_BYTES + textBytes(path);
    node?.cells.add(cell);
    this.setParents(cell, parents);
    return cell;
  }

  /** The one cell of a node on a level with a stream. Until a report names its parents, it hangs from the root. */
  mainCell(level: Level, key: string): Cell {
    const node = this.node(level, key);
    node.mainCell ??= this.addCell(node, [this.root]);
    return node.mainCell;
  }

  /** The cell of a node below exactly these parents; with no level, the one that joins them. */
  cellBelow(parents: readonly Cell[], level?: Level, key = ''): Cell {
    const path = [parents.map(({ serial }) => serial).join(), level?.index, key].join(':');
    let cell = this.cellsByPath.get(path);
    if (!cell) {
      cell = this.addCell(level && this.node(level, key), parents, path);
      this.cellsByPath.set(path, cell);
    }
    return cell;
  }

  setParents(cell: Cell, parents: readonly Cell[]): void {
    const isPeer = (parent: Cell): boolean => parent.node !== undefined && parent.node.level === cell.node?.level;
    for (const parent of cell.parents) {
      parent.deleteChild(cell);
      parent.peers -= Number(isPeer(parent));
      this.touch(parent);
    }
    this.heapBytes += LINK_BYTES * (parents.length - cell.parents.length);
    cell.parents = parents;
    for (const parent of parents) {
      parent.addChild(cell);
      parent.peers += Number(isPeer(parent));
    }
    this.touch(cell);
  }

  give(cell: Cell, subtotal: Subtotal | undefined): void {
    cell.given = subtotal;
    this.touch(cell);
  }

  /** Replaces what a bucket's disputed leaves give to other cells. */
  setDisputed(bucket: Bucket, subtotals: ReadonlyMap<Cell, Subtotal> | undefined): void {
    for (const cell of bucket.disputedIn ?? []) {
      cell.disputed?.get(bucket)?.release();
      cell.disputed?.delete(bucket);
      cell.disputed = cell.disputed?.size ? cell.disputed : undefined;
      this.touch(cell);
    }
    for (const [cell, subtotal] of subtotals ?? []) {
      (cell.disputed ??= new Map()).set(bucket, subtotal);
      this.touch(cell);
    }
    this.heapBytes += DISPUTED_BYTES * ((subtotals?.size ?? 0) - (bucket.disputedIn?.length ?? 0));
    bucket.disputedIn = subtotals?.size ? [...subtotals.keys()] : undefined;
  }

  /** The cell has to be added up anew. */
  touch(cell: Cell): void {
    cell.needsSum = true;
    this.revisit(cell);
  }

  /** The nodes at and above the cell have to be evaluated anew. */
  revisit(cell: Cell): void {
    this.touched.add(cell);
  }

  get isSettled(): boolean {
    return this.touched.size === 0;
  }

  takeTouched(): Set<Cell> {
    const touched = this.touched;
    this.touched = new Set();
    return touched;
  }

  /** Removes a cell that holds nothing, which touches its parents and the node's other cells. */
  removeIfEmpty(cell: Cell): void {
    const holdsAny = cell.given || cell.disputed || cell.children.size > 0 || cell.buckets.length > 0;
    if (cell.removed || cell === this.root || holdsAny) {
      return;
    }
    this.setParents(cell, []);
    this.setShared(cell, undefined);
    cell.removed = true;
    cell.sum?.release();
    this.heapBytes -= CELL_BYTES + textBytes(cell.path);
    this.paths.delete(cell);
    if (cell.path !== undefined) {
      this.cellsByPath.delete(cell.path);
    }
    const { node } = cell;
    if (node) {
      node.cells.delete(cell);
      node.mainCell = node.mainCell === cell ? undefined : node.mainCell;
      const [other] = node.cells;
      if (other) {
        this.touch(other);
      } else {
        this.removeNode(node);
      }
    }
  }

  private removeNode(node: Node): void {
    this.nodesOf(node.level).delete(node.id);
    this.setVisible(node, false);
    this.setLabel(node, null);
    this.setReport(node, undefined);
    [node.sum, node.share, ...(node.overLevels ?? [])].forEach((subtotal) => subtotal?.release());
    this.heapBytes -= this.nodeBytes + node.key.length;
  }
}

function textBytes(text: string | null | undefined): number {
  return typeof text === 'string' ? 20 + text.length : 0;
}
