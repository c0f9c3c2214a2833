import { Rejection } from '../../values/errors';
import type { Level } from '../plan/level';

import { dataOf } from './report';
import type { ReportTable } from './table';

const MAX_ANCESTORS = 1000;

/** Walks up from the parents that a report of a recursive level names, through the reports that are there. */
export function refuseCycle(level: Level, table: ReportTable, key: string, parents: readonly string[]): void {
  const childByAncestor = new Map(parents.map((parent) => [parent, key]));
  for (const [ancestor, child] of childByAncestor) {
    if (ancestor === key) {
      const cycle = [key];
      for (let below = child; below !== key; below = childByAncestor.get(below) ?? key) {
        cycle.unshift(below);
      }
      const shown = [key, ...cycle].map((member) => level.key.show(member)).join(' → ');
      throw new Rejection(`a ${level.name} cannot lie below itself: ${shown}`);
    }
    if (childByAncestor.size > MAX_ANCESTORS) {
      throw new Rejection(`a ${level.name} has at most ${MAX_ANCESTORS} others above it`);
    }
    const report = table.get(ancestor);
    for (const parent of report ? level.linksOf(dataOf(report)) : []) {
      if (!childByAncestor.has(parent)) {
        childByAncestor.set(parent, ancestor);
      }
    }
  }
}
