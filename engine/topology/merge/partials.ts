import { MAX_PARTIAL_CELLS, type PartialAnswer, type PartialCell, type PartialRequest } from '../../model/api/partials';
import { Problem } from '../../model/api/problem';

import type { Bucket, Cell, Leaf } from '../rollup/cell';
import type { Level } from '../plan/level';
import { encodeTally } from './partial-tally';
import type { Rollup } from '../rollup/rollup';
import type { RosterView } from './roster';
import { Tally } from '../rollup/tally';
import type { Work } from '../work';

export type Partials = Omit<PartialAnswer, 'sources'>;

const CELL_COST = 10;

/** A cell of the answer. */
interface Shipped {
  position: number;
  node: PartialCell['node'];
  parents: readonly Shipped[];
  parts: Tally[];
}

/**
 * A back end's answer: its graph cut down to the wanted levels, with each leaf added up in exactly one cell. Leaves
 * with several parents keep a cell apart, so that a front end counts them once however far it rolls them up.
 */
export function* partialsOf(
  rollup: Rollup,
  wanted: Pick<PartialRequest, 'levels' | 'kpis' | 'leaves'>,
  now: bigint
): Work<Partials> {
  const { plan, graph } = rollup;
  const levels = plan.levels.filter((level) => !level.isRoot && wanted.levels.includes(level.name));
  const { overLeaves } = plan.kpis;
  const measures = wanted.kpis.flatMap((name) => overLeaves.find((measure) => measure.name === name) ?? []);
  const cut = new Cut(levels, graph.root);
  const own = wanted.leaves && plan.leafLevel ? yield* rollup.own.roster.survey(wanted.leaves, now) : undefined;
  const counted = ({ leaves }: Bucket): Leaf[] =>
    own?.leftOut.size ? leaves.filter(({ key }) => !own.leftOut.has(key)) : leaves;

  for (const cell of yield* cut.everyCell(rollup)) {
    const parents = cut.nearest(cell);
    const parts = cell.given ? [cell.given] : [];
    if (plan.leafLevel && plan.leafLevel === levels[0] && !plan.leavesHaveNodes) {
      for (const leaf of cell.buckets.flatMap(counted)) {
        const node = { level: 0, id: leaf.key, label: leaf.label, row: null };
        cut.add(node, parents).parts.push(Tally.ofLeaves(overLeaves, [leaf]));
        yield CELL_COST;
      }
    } else {
      for (const bucket of cell.buckets) {
        const leaves = counted(bucket);
        const isWhole = leaves.length === bucket.leaves.length;
        parts.push(isWhole ? (bucket.tally as Tally) : Tally.ofLeaves(overLeaves, leaves));
        yield own?.leftOut.size ? bucket.leaves.length : 0;
      }
    }
    const holder = parts.length > 0 && parents.length > 0 ? cut.joining(parents) : undefined;
    parts.forEach((part) => holder?.parts.push(part));
    yield 1;
  }

  const cells: PartialCell[] = [];
  for (const { node, parents, parts } of cut.cells) {
    const tally = parts.length > 0 ? encodeTally(yield* Tally.sum(overLeaves, parts), overLeaves, measures) : null;
    cells.push({ node, parents: parents.map(({ position }) => position), tally });
    yield CELL_COST;
  }
  const known = wanted.leaves?.known;
  return {
    levels: levels.map(({ name, key }) => ({ name, keyParts: key.fields.length })),
    kpis: measures.map(({ name, signature }) => ({ name, definition: signature })),
    cells,
    missing: [...rollup.backEnds.missingEverywhere],
    rosters: known && [...(own ? [own.view] : []), ...rollup.rosters].map((view) => encodeRoster(view, known)),
  };
}

function encodeRoster(
  { fingerprints, length, copies }: RosterView,
  known: Record<string, number>
): NonNullable<PartialAnswer['rosters']>[number] {
  const from = Math.min(known[fingerprints.id] ?? 0, length);
  return { id: fingerprints.id, from, fingerprints: fingerprints.encode(from, length), copies: [...copies] };
}

class Cut {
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
  *everyCell({ plan, graph }: Rollup): Work<Cell[]> {
    const ordered = [graph.root];
    for (const level of plan.levels) {
      for (const { cells } of graph.nodesOf(level).values()) {
        ordered.push(...[...cells].filter((cell) => cell.parents.length === 0 && cell !== graph.root));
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
      }
      yield 1 + cell.children.size;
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
      throw new Problem(422, `The levels asked for have more than ${limit} nodes; list higher ones in "merge.levels"`);
    }
    const shipped = { position: this.cells.length, node, parents, parts: [] };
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
    return [this.add({ level, id: node.key, label: node.label ?? node.remoteLabel, row: node.ownRow ?? null }, above)];
  }
}
