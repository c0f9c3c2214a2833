import { diff3Merge, diffIndices } from 'node-diff3';

import { reformatted } from '../definition/document';

const MARKS = { mine: '<<<<<<< yours', between: '=======', theirs: '>>>>>>> theirs' };

const SIDE = String.raw`((?:(?!<{7}|={7}$|>{7})[^\n]*\n)*)`;
const CONFLICT = new RegExp(
  String.raw`^${MARKS.mine}\r?\n${SIDE}${MARKS.between}\r?\n${SIDE}${MARKS.theirs}\r?\n?`,
  'gm'
);

/** Both sides of a conflict in a text, each with its line ends. */
export interface MarkedConflict {
  /** Where it lies in the text, with its marks. */
  start: number;
  end: number;
  line: number;
  mine: string;
  theirs: string;
}

/** Puts `lines` in place of the base's lines from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.replace(/\r?\n$/, '').split(/\r?\n/);
const isInPlace = ({ start, end, lines }: Hunk): boolean => lines.length === end - start;

/** Lines that are changed in place each get a hunk of their own. */
function hunksOf(base: string[], changed: string[]): Hunk[] {
  return diffIndices(base, changed).flatMap(({ buffer1: [start, length], buffer2Content: lines }) =>
    lines.length === length
      ? lines.map((line, at) => ({ start: start + at, end: start + at + 1, lines: [line] }))
      : { start, end: start + length, lines }
  );
}

/** New lines belong with their neighbours, so they collide with a change that adds or removes lines beside them. */
function collide(one: Hunk, next: Hunk): boolean {
  const isInsertion = one.start === one.end || next.start === next.end;
  return next.start < one.end || (next.start === one.end && isInsertion && !isInPlace(one) && !isInPlace(next));
}

/** To diff3, changes on neighbouring lines conflict. This joins them, or gives undefined if they do collide. */
function joinNeighbours(mine: string[], base: string[], theirs: string[]): string[] | undefined {
  const distinct = new Map(
    [...hunksOf(base, mine), ...hunksOf(base, theirs)].map((hunk) => [JSON.stringify(hunk), hunk])
  );
  const hunks = [...distinct.values()].sort((one, other) => one.start - other.start || one.end - other.end);
  if (hunks.some((hunk, at) => at > 0 && collide(hunks[at - 1] as Hunk, hunk))) {
    return undefined;
  }
  const upToLast = hunks.flatMap(({ start, lines }, at) => [...base.slice(hunks[at - 1]?.end ?? 0, start), ...lines]);
  return [...upToLast, ...base.slice(hunks.at(-1)?.end ?? 0)];
}

function mergeLines(base: string, mine: string, theirs: string): string {
  const lines = diff3Merge(linesOf(mine), linesOf(base), linesOf(theirs)).flatMap(({ ok = [], conflict }) => {
    if (!conflict) {
      return ok;
    }
    const { a, o, b } = conflict;
    return joinNeighbours(a, o, b) ?? [MARKS.mine, ...a, MARKS.between, ...b, MARKS.theirs];
  });
  return `${lines.join('\n')}\n`;
}

export function conflictsIn(text: string): MarkedConflict[] {
  return [...text.matchAll(CONFLICT)].map(({ 0: whole, 1: mine = '', 2: theirs = '', index: start }) => ({
    start,
    end: start + whole.length,
    line: text.slice(0, start).split('\n').length,
    mine,
    theirs,
  }));
}

function lengthInConflict(text: string): number {
  return conflictsIn(text).reduce((sum, { start, end }) => sum + end - start, 0);
}

/** Makes both sides' changes of `base`. Where they changed the same lines, both versions stand between marks. */
export function mergeYaml(base: string, mine: string, theirs: string): string {
  if (mine === theirs || mine === base) {
    return theirs;
  }
  const merged = mergeLines(base, mine, theirs);
  if (lengthInConflict(merged) === 0) {
    return merged;
  }
  // A drawer's save indents the whole text anew, which changes nothing that it says.
  const alike = mergeLines(reformatted(base), reformatted(mine), reformatted(theirs));
  return lengthInConflict(alike) < lengthInConflict(merged) ? alike : merged;
}
