import type { PartialAnswer, PartialCell } from '../../model/api/partials';
import { isFields } from '../../values/fields';
import { parseJson } from '../../values/json';
import type { Level } from '../plan/level';
import { pathFrom, type TopologyPlan } from '../plan/plan';
import type { Subtotal } from '../rollup/subtotal';
import { Subtotals } from '../rollup/subtotals';
import type { Sliced } from '../sliced';

import { Fingerprints } from './fingerprints';
import { decodeSubtotal } from './partial-subtotal';
import { type RosterView, bytesOfView } from './roster';

const CELL_BYTES = 300;

/** A back end answered, but the front end cannot use what it said. */
export class UnusableAnswer extends Error {}

export interface AnsweredCell {
  node: { level: Level; key: string; label: string | null; report: string | null } | null;
  parents: readonly number[];
  subtotal: Subtotal | undefined;
}

/** A back end's answer, checked against the front end's definition. */
export interface Answer {
  cells: readonly AnsweredCell[];
  /** The highest level that it has. The front end's own reports say what lies above that. */
  top: Level | undefined;
  missing: readonly string[];
  /** Whether no back end behind it is missing. */
  isComplete: boolean;
  leaves: number;
  rosters: readonly RosterView[];
  /** What it takes in memory. */
  bytes: number;
}

/**
 * The levels that a front end asks for. By default they are those that a leaf's result would name, and all up to
 * any that leaves are tested against, since only the back end knows along which paths they pass.
 */
export function wantedLevels({ definition, levels, kpis }: TopologyPlan): Level[] {
  const listed = definition.merge?.levels;
  if (listed) {
    return levels.filter((level) => !level.isRoot && listed.includes(level.name));
  }
  const tested = Math.max(0, ...kpis.withParents.map(({ level }) => level.index));
  return definition.merge?.mergeResult
    ? [...levels.slice(0, tested), ...pathFrom(levels, tested)]
    : levels.filter((level) => !level.isRoot);
}

/**
 * Throws an UnusableAnswer. The back ends that it says are missing get its `name` before theirs. If it was asked for its
 * rosters, `known` are those from earlier answers, which it extends.
 */
export function* readAnswer(
  plan: TopologyPlan,
  name: string,
  answer: PartialAnswer,
  known?: readonly Fingerprints[]
): Sliced<Answer> {
  checkKpis(plan, answer);
  const levels = matchLevels(plan, answer);
  const qualify = (missing: readonly string[]): string[] => missing.map((other) => `${name}/${other}`);
  const cells: AnsweredCell[] = [];
  const subtotals = new Subtotals(plan.kpis.overLeaves);
  let leaves = 0;
  let bytes = 0;
  for (const cell of answer.cells) {
    try {
      const subtotal = cell.tally
        ? decodeSubtotal({ ...cell.tally, missing: qualify(cell.tally.missing) }, subtotals)
        : undefined;
      cells.push({ node: nodeOf(cell, levels), parents: parentsOf(cell, cells), subtotal });
    } catch (cause) {
      throw new UnusableAnswer('its answer is damaged', { cause });
    }
    leaves += cell.tally?.leaves ?? 0;
    bytes +=
      CELL_BYTES +
      (cell.node ? cell.node.id.length + (cell.node.label?.length ?? 0) + (cell.node.row?.length ?? 0) : 0);
    yield 10 + (cell.tally?.states.length ?? 0) / 100;
  }
  const rosters = known ? readRosters(answer, known) : [];
  return {
    cells,
    top: levels.at(-1),
    missing: qualify(answer.missing),
    isComplete: answer.missing.length === 0 && !answer.cells.some(({ tally }) => tally?.missing.length),
    leaves,
    rosters,
    bytes: rosters.reduce((sum, view) => sum + bytesOfView(view), bytes + subtotals.bytes),
  };
}

function readRosters({ rosters }: PartialAnswer, known: readonly Fingerprints[]): RosterView[] {
  if (!rosters) {
    throw new UnusableAnswer('its answer does not list its leaves');
  }
  try {
    return rosters.map(({ id, from, fingerprints: added, copies }) => {
      const fingerprints = known.find((each) => each.id === id) ?? new Fingerprints(id);
      return { fingerprints, length: fingerprints.decode(from, added), copies };
    });
  } catch (cause) {
    throw new UnusableAnswer('its answer is damaged', { cause });
  }
}

function checkKpis({ kpis }: TopologyPlan, answer: PartialAnswer): void {
  kpis.overLeaves.forEach(({ name, signature }, index) => {
    const theirs = answer.kpis[index];
    if (theirs?.name !== name) {
      throw new UnusableAnswer(`it has no KPI "${name}" over its leaves`);
    }
    if (theirs.definition !== signature) {
      throw new UnusableAnswer(
        `it defines the KPI "${name}" otherwise: op, field, weight, p, where, parentLevel, ignoreValues and allowValues must be equal`
      );
    }
  });
}

function matchLevels(plan: TopologyPlan, answer: PartialAnswer): Level[] {
  const wanted = wantedLevels(plan);
  const levels = answer.levels.map(({ keyParts, name }, index) => {
    const level = wanted[index];
    if (level?.name !== name) {
      throw new UnusableAnswer(
        `it has no level "${level?.name}" below "${name}"; list the levels to ask for in "merge.levels"`
      );
    }
    if (keyParts !== level.key.fields.length) {
      throw new UnusableAnswer(`its key of the level "${name}" has ${keyParts} parts, not ${level.key.fields.length}`);
    }
    return level;
  });
  const top = levels.at(-1);
  const next = top ? plan.pathAbove(top)[0] : wanted[0];
  if (next && !(top?.stream !== undefined && plan.definition.merge?.mergeResult)) {
    const hint = top ? `, and no stream of "${top.name}" rolls the merged nodes up to it` : '';
    throw new UnusableAnswer(`it gives no level "${next.name}"${hint}`);
  }
  return levels;
}

function nodeOf({ node }: PartialCell, levels: readonly Level[]): AnsweredCell['node'] {
  if (!node) {
    return null;
  }
  const level = levels[node.level] as Level;
  level.key.show(node.id);
  if (node.row !== null && !isFields(parseJson(node.row))) {
    throw new TypeError('A report is an object');
  }
  return { level, key: node.id, label: node.label, report: node.row };
}

/** Parents that come earlier leave no room for a cycle. */
function parentsOf({ node, parents }: PartialCell, earlier: readonly AnsweredCell[]): number[] {
  if (parents.some((position) => position >= earlier.length) || (earlier.length === 0 && node)) {
    throw new RangeError('A cell comes after its parents, and after the root');
  }
  return [...new Set(parents)];
}
