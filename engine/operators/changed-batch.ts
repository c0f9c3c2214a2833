import { type Batch, NO_TRAILS } from '../batch/batch';
import { type FieldChange, Overlay } from '../batch/overlay';
import type { Part } from '../results/result';
import { DefinitionFault } from '../values/errors';

import type { Setup } from './operator';

/** The same rows with some fields changed. `changePart` notes the change in a result's part, so that it can be redone. */
export function changedBatch(
  { events, rows, times, trails, scope }: Batch,
  changes: readonly FieldChange[],
  changePart: (part: Part, row: number) => Part
): Batch {
  const part = (row: number): Part | undefined => {
    const before = trails.part(row);
    return before && changePart(before, row);
  };
  const changed = trails.part === NO_TRAILS.part ? trails : { ...trails, part };
  return { events: new Overlay(events, rows, changes), rows, times, trails: changed, scope };
}

export function protectMeta(fields: readonly string[], { upstream }: Setup): void {
  if (upstream.hasMeta && fields.some((field) => field === 'meta' || field.startsWith('meta.'))) {
    throw new DefinitionFault('a result keeps "meta" for itself');
  }
}
