import type { PartialAnswer, PartialCell, PartialRequest } from '../../model/api/partials';
import { LeafReader } from '../read/leaf-reader';
import type { Bucket, Cell } from '../rollup/cell';
import { addUpDisputed } from '../rollup/disputes';
import type { Rollup } from '../rollup/rollup';
import type { Subtotal } from '../rollup/subtotal';
import { Subtotals } from '../rollup/subtotals';
import type { Allowance, Sliced } from '../sliced';

import { PartialGraph, type Shipped } from './partial-graph';
import { encodeSubtotal } from './partial-subtotal';
import type { RosterView } from './roster';

export type Partials = Omit<PartialAnswer, 'sources'>;

const CELL_COST = 10;
const CELLS_AT_ONCE = 256;

/** A cell as objects and as JSON, its texts apart. */
const CELL_BYTES = 1200;
const COPY_BYTES = 300;

/** A text is in memory as a string, in the answer's JSON, and in the bytes that are sent. */
const TEXT_COPIES = 3;

/**
 * A back end's answer: its graph cut down to the wanted levels, with each leaf added up in exactly one cell. Leaves
 * with several parents keep a cell apart, so that a front end counts them once however far it rolls them up.
 */
export function* partialsOf(
  rollup: Rollup,
  wanted: Pick<PartialRequest, 'levels' | 'kpis' | 'leaves'>,
  now: bigint,
  memory: Allowance
): Sliced<Partials> {
  const { plan, graph } = rollup;
  const levels = plan.levels.filter((level) => !level.isRoot && wanted.levels.includes(level.name));
  const { overLeaves } = plan.kpis;
  const kpis = wanted.kpis.flatMap((name) => overLeaves.find((kpi) => kpi.name === name) ?? []);
  const own = wanted.leaves && plan.leafLevel ? yield* rollup.own.roster.survey(wanted.leaves, now) : undefined;
  const cut = new PartialGraph(levels, graph.root);
  const shipsLeaves = plan.leafLevel !== undefined && plan.leafLevel === levels[0] && !plan.leavesHaveNodes;
  yield* distribute(rollup, cut, own?.leftOut ?? new Set(), shipsLeaves);

  const positions = kpis.map((kpi) => overLeaves.indexOf(kpi));
  const cells: PartialCell[] = [];
  for (let from = 0; from < cut.cells.length; from += CELLS_AT_ONCE) {
    cells.push(...(yield* encodeCells(rollup, cut.cells.slice(from, from + CELLS_AT_ONCE), positions, memory)));
  }
  const known = wanted.leaves?.known;
  const views = [...(own ? [own.view] : []), ...rollup.rosters];
  return {
    levels: levels.map(({ name, key }) => ({ name, keyParts: key.fields.length })),
    kpis: kpis.map(({ name, signature }) => ({ name, definition: signature })),
    cells,
    missing: [...rollup.backEnds.missingEverywhere],
    rosters: known && views.map((view) => encodeRoster(view, known, memory)),
  };
}

/** Puts each subtotal and leaf of the rollup in its cell of the answer, but for the leaves that are `leftOut`. */
function* distribute(rollup: Rollup, cut: PartialGraph, leftOut: ReadonlySet<string>, shipsLeaves: boolean): Sliced {
  const { leaves } = rollup;
  const reader = new LeafReader(rollup.plan, leaves);
  const skipped = new Set<number>();
  for (const key of leftOut) {
    skipped.add(leaves.table.slots.findText(key));
    yield 1;
  }
  const counted = (bucket: Bucket): number[] =>
    skipped.size > 0 ? bucket.leaves.filter((slot) => !skipped.has(slot)) : bucket.leaves;

  const disputing: Bucket[] = [];
  for (const cell of yield* cut.everyCell(rollup)) {
    const parents = cut.nearest(cell);
    cell.buckets.forEach((bucket) => bucket.disputedIn && disputing.push(bucket));
    if (shipsLeaves) {
      for (const leaf of reader.leavesAt(cell.buckets.flatMap(counted))) {
        cut.add({ level: 0, id: leaf.key, label: reader.labelOf(leaf), row: null }, parents).leaves.push(leaf.slot);
        yield CELL_COST;
      }
    }
    const buckets = shipsLeaves ? [] : cell.buckets;
    const holder = (cell.given || buckets.length > 0) && parents.length > 0 ? cut.joining(parents) : undefined;
    if (cell.given) {
      holder?.parts.push(cell.given);
    }
    for (const bucket of buckets) {
      const slots = counted(bucket);
      if (slots.length === bucket.leaves.length) {
        holder?.parts.push(bucket.subtotal);
      } else {
        holder?.leaves.push(...slots);
      }
      yield 1;
    }
    yield 1;
  }
  const scratch = new Subtotals(rollup.plan.kpis.overLeaves);
  for (const bucket of disputing) {
    distributeDisputed(rollup, cut, { bucket, slots: counted(bucket), shipsLeaves }, scratch);
    yield CELL_COST * bucket.leaves.length;
  }
}

/** Does the same for what a bucket's disputed leaves give to other cells. `slots` are its leaves that count. */
function distributeDisputed(
  { graph, leaves }: Rollup,
  cut: PartialGraph,
  { bucket, slots, shipsLeaves }: { bucket: Bucket; slots: number[]; shipsLeaves: boolean },
  scratch: Subtotals
): void {
  const put = (subtotal: Subtotal, cell: Cell, node?: PartialCell['node']): void => {
    const parents = cut.nearest(cell);
    if (parents.length > 0) {
      (node ? cut.add(node, parents) : cut.joining(parents)).parts.push(subtotal);
    }
  };
  const addUp = (some: number[]): Map<Cell, Subtotal> =>
    some.length > 0 ? addUpDisputed(graph, leaves, { cell: bucket.cell, leaves: some }, scratch) : new Map();
  if (shipsLeaves) {
    for (const slot of slots) {
      const node = { level: 0, id: leaves.table.slots.keyOf(slot), label: null, row: null };
      addUp([slot]).forEach((subtotal, cell) => put(subtotal, cell, node));
    }
  } else if (slots.length < bucket.leaves.length) {
    addUp(slots).forEach((subtotal, cell) => put(subtotal, cell));
  } else {
    bucket.disputedIn?.forEach((cell) => put(cell.disputed?.get(bucket) as Subtotal, cell));
  }
}

function* encodeCells(
  { plan, leaves }: Rollup,
  shipped: readonly Shipped[],
  kpis: readonly number[],
  memory: Allowance
): Sliced<PartialCell[]> {
  const subtotals = new Subtotals(plan.kpis.overLeaves);
  const sums = shipped.map((cell) => ({ ...cell, subtotal: subtotals.create() }));
  yield* leaves.addUp(subtotals, sums);
  const cells: PartialCell[] = [];
  for (const { node, parents, parts, leaves: slots, subtotal } of sums) {
    yield* subtotals.merge(subtotal, parts);
    const texts = subtotals.bytesOf(subtotal) + (node ? node.id.length + (node.row?.length ?? 0) : 0);
    memory.grow(CELL_BYTES + TEXT_COPIES * texts);
    const tally = parts.length + slots.length > 0 ? encodeSubtotal(subtotal, subtotals, kpis) : null;
    cells.push({ node, parents: parents.map(({ position }) => position), tally });
    subtotal.release();
    yield CELL_COST + texts / 100;
  }
  return cells;
}

function encodeRoster(
  { fingerprints, length, copies }: RosterView,
  known: Record<string, number>,
  memory: Allowance
): NonNullable<PartialAnswer['rosters']>[number] {
  const from = Math.min(known[fingerprints.id] ?? 0, length);
  memory.grow(TEXT_COPIES * 8 * (length - from) + COPY_BYTES * copies.length);
  return { id: fingerprints.id, from, fingerprints: fingerprints.encode(from, length), copies: [...copies] };
}
