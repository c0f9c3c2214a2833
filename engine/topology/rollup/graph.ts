import { Cell, Node, nodeId, type Bucket, type Leaf } from './cell';
import type { Level } from '../plan/level';
import type { Tally } from './tally';

/** At worst a changed leaf has this many neighbours added up again, however many its parent holds. */
const BUCKET_SIZE = 32;

/** The cells, nodes and leaves of a topology, and which cells have changed. */
export class Graph {
  readonly leaves = new Map<string, Leaf>();
  readonly buckets = new Set<Bucket>();
  /** Above everything, whether or not a level shows it. */
  readonly root: Cell;
  private readonly nodesByLevel: Array<Map<string, Node>>;
  private readonly cellsByPath = new Map<string, Cell>();
  private readonly remotes = new Set<string>();
  private touched = new Set<Cell>();
  private serials = 0;

  constructor(levels: readonly Level[]) {
    this.nodesByLevel = levels.map(() => new Map());
    const rootLevel = levels.find((level) => level.isRoot);
    this.root = this.addCell(rootLevel && this.node(rootLevel, ''), []);
  }

  nodesOf(level: Level): Map<string, Node> {
    return this.nodesByLevel[level.index] ?? new Map();
  }

  /** The node of a key, and the unmerged rows that back ends have for it. */
  nodesWithKey(level: Level, key: string): Node[] {
    return [undefined, ...this.remotes].flatMap((remote) => this.nodesOf(level).get(nodeId(key, remote)) ?? []);
  }

  node(level: Level, key: string, remote?: string): Node {
    const nodes = this.nodesOf(level);
    const node = nodes.get(nodeId(key, remote)) ?? new Node(level, key, remote);
    nodes.set(node.id, node);
    if (remote !== undefined) {
      this.remotes.add(remote);
    }
    return node;
  }

  addCell(node: Node | undefined, parents: readonly Cell[], path?: string): Cell {
    const cell = new Cell(this.serials++, node, path);
    node?.cells.add(cell);
    this.setParents(cell, parents);
    return cell;
  }

  /** The one cell of a node on a level with a stream. Until a row names its parents, it hangs from the root. */
  home(level: Level, key: string): Cell {
    const node = this.node(level, key);
    node.home ??= this.addCell(node, [this.root]);
    return node.home;
  }

  /** The cell of a node below exactly these parents; with no level, the one that joins them. */
  cellBelow(parents: readonly Cell[], level?: Level, key = ''): Cell {
    const above = parents.length === 1 ? parents[0]?.serial : parents.map(({ serial }) => serial).join();
    const path = `${above}:${level?.index}:${key}`;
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
      parent.children.delete(cell);
      parent.peers -= Number(isPeer(parent));
      this.touch(parent);
    }
    cell.parents = parents;
    for (const parent of parents) {
      parent.children.add(cell);
      parent.peers += Number(isPeer(parent));
    }
    this.touch(cell);
  }

  give(cell: Cell, tally: Tally | undefined): void {
    cell.given = tally;
    this.touch(cell);
  }

  /** Gives the leaf that it replaces, if that was in the same cell. The tallies above are then the caller's to revise. */
  putLeaf(leaf: Leaf, cell: Cell): Leaf | undefined {
    const former = this.leaves.get(leaf.key);
    if (former?.bucket?.cell === cell) {
      const { leaves } = (leaf.bucket = former.bucket);
      leaves[leaves.indexOf(former)] = leaf;
      this.leaves.set(leaf.key, leaf);
      return former;
    }
    this.dropLeaf(leaf.key);
    leaf.bucket = this.bucketWithRoom(cell);
    leaf.bucket.leaves.push(leaf);
    leaf.bucket.tally = undefined;
    this.leaves.set(leaf.key, leaf);
    this.touch(cell);
    return undefined;
  }

  dropLeaf(key: string): void {
    const bucket = this.leaves.get(key)?.bucket;
    if (!bucket) {
      return;
    }
    this.leaves.delete(key);
    bucket.leaves.splice(
      bucket.leaves.findIndex((leaf) => leaf.key === key),
      1
    );
    bucket.tally = undefined;
    if (bucket.leaves.length === 0) {
      bucket.cell.buckets.splice(bucket.cell.buckets.indexOf(bucket), 1);
      this.buckets.delete(bucket);
    }
    this.touch(bucket.cell);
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
    if (cell.removed || cell === this.root || cell.given || cell.children.size > 0 || cell.buckets.length > 0) {
      return;
    }
    this.setParents(cell, []);
    cell.removed = true;
    if (cell.path !== undefined) {
      this.cellsByPath.delete(cell.path);
    }
    const { node } = cell;
    if (node) {
      node.cells.delete(cell);
      node.home = node.home === cell ? undefined : node.home;
      const [other] = node.cells;
      if (other) {
        this.touch(other);
      } else {
        this.nodesOf(node.level).delete(node.id);
      }
    }
  }

  private bucketWithRoom(cell: Cell): Bucket {
    const last = cell.buckets.at(-1);
    if (last && last.leaves.length < BUCKET_SIZE) {
      return last;
    }
    const bucket = { cell, leaves: [], tally: undefined };
    cell.buckets.push(bucket);
    this.buckets.add(bucket);
    return bucket;
  }
}
