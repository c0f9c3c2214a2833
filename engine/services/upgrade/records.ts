import type { SolutionRecord } from '../../partition/records';
import type { Keys } from '../../partition/secret-keys';
import type { Migration } from '../../store/migration';
import { parseJson, stringifyJson } from '../../values/json';
import { changing, sealFormat1 } from '../secrets/seal-format-1';

import { sendingDifferences } from './definitions';

function migrateSolution(json: string): string {
  const record = parseJson(json) as unknown as SolutionRecord;
  return stringifyJson({ ...record, ...sendingDifferences(record) });
}

/** The first step from format 1: what is small enough for one transaction. Its outputs sent parts, which add up. */
export function migrateRecords(keys: Keys): Migration {
  return async (rewriter) => {
    await sealFormat1(keys)(rewriter);
    await rewriter.blocks('revisions', changing(migrateSolution));
    await rewriter.records('solution', changing(migrateSolution));
  };
}
