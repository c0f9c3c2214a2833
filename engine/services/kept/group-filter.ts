import { FieldHashes, HASH_COUNT } from '../../streams/kept/field-hashes';
import { entrancesOf, indexedField } from '../../streams/kept/index-plan';
import { fieldReader } from '../../values/fields';
import type { Fields } from '../../values/value';

import type { OpenSegment } from './segments';
import type { Staging } from './settings';

/** A group of an aggregator that events reach as themselves. It may leave out some of the fields. */
export interface WantedGroup {
  /** The ids of the stream and the function. */
  stream: string;
  step: string;
  group: Fields;
}

/** By the key of an indexed field, which hashes it may have. */
type Demands = Map<string, Uint8Array>;

/** Rules out, by the index alone, most events that a staging would not put in one of these groups. */
export class GroupFilter {
  /** For each aggregator. */
  private readonly alternatives: Demands[] = [];

  constructor({ root, setting }: Staging, wanted: readonly WantedGroup[]) {
    for (const entrance of entrancesOf(root)) {
      const groups = wanted.filter(({ stream, step }) => stream === entrance.stream.id && step === entrance.step.id);
      const demands: Demands = new Map();
      for (const field of entrance.step.aggregator?.grouping.fields ?? []) {
        const [read, hashes, allowed] = [fieldReader(field), new FieldHashes(field), new Uint8Array(HASH_COUNT)];
        const values = groups.map(({ group }) => read(group));
        if (!values.includes(undefined)) {
          values.forEach((value) => (allowed[hashes.of(value)] = 1));
          demands.set(indexedField(entrance, field, setting).key, allowed);
        }
      }
      this.alternatives.push(...(groups.length > 0 ? [demands] : []));
    }
  }

  /** Gives 1 for each event that may be wanted, in the order of the segment's text. */
  choose({ stored, directory }: OpenSegment): Uint8Array {
    const chosen = new Uint8Array(stored.count);
    for (const demands of this.alternatives) {
      const passing = new Uint8Array(stored.count).fill(1);
      stored.fields.forEach((key, field) => {
        const allowed = demands.get(key);
        const hashes = allowed ? directory.hashesOf(field) : [];
        for (let at = 0; at < hashes.length; at++) {
          (passing[at] as number) &= allowed?.[hashes[at] as number] as number;
        }
      });
      for (let at = passing.indexOf(1); at >= 0 && at < passing.length; at++) {
        (chosen[at] as number) |= passing[at] as number;
      }
    }
    return chosen;
  }
}
