import type { SolutionRecord } from '../../partition/records';
import type { Keys } from '../../partition/secret-keys';
import type { Change, Migration } from '../../store/migration';
import { parseJson, stringifyJson } from '../../values/json';
import { changing, sealFormat1 } from '../secrets/seal-format-1';

import { keepingMeaning } from './definitions';

function migrating(marks: Partial<SolutionRecord>): Change {
  return changing((json: string) => {
    const record = parseJson(json) as unknown as SolutionRecord;
    return stringifyJson({ ...record, ...keepingMeaning(record), ...marks });
  });
}

/** The first step from format 1: what is small enough for one transaction. Its outputs sent parts, which add up. */
export function migrateRecords(keys: Keys): Migration {
  return async (rewriter) => {
    await sealFormat1(keys)(rewriter);
    await rewriter.blocks('revisions', migrating({}));
    await rewriter.records('solution', migrating({ isOfFormat1: true, isMigrated: true }));
  };
}
