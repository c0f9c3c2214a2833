import type { Filter } from '../../model/query/parts';
import type { ResultBlock } from '../../results/block/block';
import type { Source } from '../doubts/doubts';
import { textOf } from '../filters';
import type { OwnValues } from '../own-values';
import type { Reduction } from '../reduce/reduction';
import type { OpenSessions } from '../sessions';

export const KEY_BYTES = 150;

/** What it takes to give a reduction all that the period under way has so far. */
export interface SoFarSource extends Required<Source> {
  filters: readonly Filter[];
  sessions: OpenSessions;
  reduction: Reduction;
  ownValues: OwnValues;
}

export function textAt(block: ResultBlock, row: number, field: string): string {
  return textOf(block.column(field).value(row));
}

export function addStored({ ownValues, reduction }: SoFarSource, block: ResultBlock, row: number): void {
  const result = ownValues.read(block, row);
  if (result) {
    reduction.add(result);
  }
}
