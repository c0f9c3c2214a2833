import { SECOND_MS } from '../model/duration';
import { readRecords } from '../partition/records';
import type { Duties } from '../services/upgrade/upgrade';

import type { Member } from './member';
import { placeOf } from './partitions';
import { partitionOf } from './stages';
import { until } from './waiting';

/** Then the partition is given up and tried again, since its engine may be stopping. */
const PATIENCE_MS = 5 * SECOND_MS;

/** A partition files the results of its own groups, once home has turned them into revisions. */
export function dutiesOf({ catalogue: { coordinator: store }, partitions }: Member, partition: string): Duties {
  const { collection, index } = placeOf(partition);
  const converted = async (uid: string): Promise<void> => {
    const isDone = async (): Promise<boolean> => !(await readRecords(store, 'solution', uid))[0]?.isOfFormat1;
    if (!(await until(isDone, AbortSignal.timeout(PATIENCE_MS)))) {
      throw new Error('home is still turning the results of an earlier version into revisions');
    }
  };
  return {
    isOwn: (stage, group) => stage.collection === collection && partitionOf(stage, group, partitions) === index,
    home: { store, converted },
  };
}
