import type { StreamResult } from '../../results/result';
import { jsonOf } from '../../results/storage';
import { compareTexts } from '../../values/numbers';
import { Problem } from '../../model/api/problem';
import { MAX_TABLE_LENGTH } from '../../model/query/limits';

import { Wholes } from './wholes';

/** The results of one time and group. Most places have one, which is then never parsed unless it is shown. */
interface Place {
  time: bigint;
  key: string;
  /** For a result that stands alone: its turn in the order of release. Otherwise 0. */
  turn: number;
  first: StreamResult;
  wholes?: Wholes;
}

/** It depends on nothing but the place, so one that was dropped cannot return with only its later parts. */
function newestFirst(one: Place, other: Place): number {
  if (one.time !== other.time) {
    return one.time < other.time ? 1 : -1;
  }
  return other.turn - one.turn || compareTexts(one.key, other.key);
}

/** Keeps the newest results, each with all its parts, in memory that follows the limit. */
export class Newest {
  private places = new Map<string | number, Place>();
  private oldest: Place | undefined;
  private turns = 0;
  private length = 0;

  constructor(
    private readonly limit: number,
    private readonly combine: boolean
  ) {}

  add(result: StreamResult): void {
    const { time } = result;
    const part = this.combine ? result.part : undefined;
    const place: Place = { time, key: part?.key ?? '', turn: part ? 0 : ++this.turns, first: result };
    if (this.oldest && newestFirst(place, this.oldest) > 0) {
      return;
    }
    const id = place.turn || `${time} ${place.key}`;
    const known = this.places.get(id);
    if (known) {
      known.wholes ??= gathering(known.first);
      known.wholes.gather(result);
      return;
    }
    this.places.set(id, place);
    this.length += jsonOf(result).length;
    if (this.places.size >= 2 * this.limit || this.length > 2 * MAX_TABLE_LENGTH) {
      this.trim();
    }
  }

  /** Newest first. */
  *results(): Generator<StreamResult> {
    this.trim();
    for (const { first, wholes } of this.places.values()) {
      yield* wholes?.combined() ?? [first];
    }
  }

  private trim(): void {
    const kept = [...this.places].sort(([, one], [, other]) => newestFirst(one, other)).slice(0, this.limit);
    this.places = new Map(kept);
    this.oldest = kept[this.limit - 1]?.[1];
    this.length = kept.reduce((sum, [, { first }]) => sum + jsonOf(first).length, 0);
    if (this.length > MAX_TABLE_LENGTH) {
      throw new Problem(422, `The rows take more than ${MAX_TABLE_LENGTH / 2 ** 20} MiB. Lower the limit of rows`);
    }
  }
}

function gathering(first: StreamResult): Wholes {
  const wholes = new Wholes();
  wholes.gather(first);
  return wholes;
}
