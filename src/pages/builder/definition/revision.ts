import { useMemo } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import { type SolutionDefinition, solutionSchema } from '../../../../engine/model/definition/solution';
import { useHasRole } from '../../../data/status';

import { readSource } from './document';
import type { Settings } from './values';

/** A saved solution in each of its forms. */
export interface Revision extends SolutionText {
  /** As it is written: what edits change. */
  source: Settings;
  /** With its defaults: what is shown. */
  definition: SolutionDefinition;
}

/** Undefined if these pages cannot read it, as when an external engine is newer than they are. */
export function revisionOf(solution: SolutionText): Revision | undefined {
  const source = readSource(solution.yaml);
  const definition = solutionSchema.safeParse(source).data;
  return source && definition && { ...solution, source, definition };
}

export function useRevision(solution: SolutionText): Revision | undefined {
  return useMemo(() => revisionOf(solution), [solution]);
}

export function useCanDefine({ provisioned }: SolutionText): boolean {
  return useHasRole('Editor') && !provisioned;
}
