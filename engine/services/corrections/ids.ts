import type { TimedBatch } from '../../batch/batch';
import { Problem } from '../../model/api/problem';
import { isGap, likenessOf } from '../../operators/deduplicate/id-holds';
import type { Hosted } from '../../partition/hosted';
import type { Allowance } from '../../results/allowance';
import type { Stage } from '../../streams/stream';
import { detach } from '../../values/grouping';
import { unlessRejected } from '../../values/unless-rejected';

import type { Bench } from './bench';
import { inSlices } from './cells';
import type { Chosen } from './choice';

const BYTES_PER_ID = 250;

/** A chosen event, and the likeness of it as it was sent. */
type Holder = readonly [number: number, likeness: string];

/** The ids with which chosen events have passed each `deduplicate`. */
export class ChosenIds {
  /** By the address of the function, and then by id: the events. */
  private readonly ids = new Map<string, Map<string, Holder[]>>();

  constructor(private readonly memory: Allowance) {}

  add({ address, step }: Stage, { events, rows, times, trails }: TimedBatch): void {
    const ids = this.ids.get(address) ?? new Map<string, Holder[]>();
    this.ids.set(address, ids);
    for (const row of rows) {
      const id = unlessRejected(() => step.deduplicator?.claimOn(events.data(row), times.get(row)));
      // A replay brings an event here once for each setting that its time may lie in.
      if (id !== undefined && !ids.get(id)?.some(([number]) => number === trails.index(row))) {
        this.memory.take(BYTES_PER_ID + 2 * id.length);
        const holder = [trails.index(row) as number, likenessOf(trails.origin(row)?.data ?? events.data(row))] as const;
        ids.set(detach(id), [...(ids.get(id) ?? []), holder]);
      }
    }
  }

  /** Lets the next event with each id count, unless it is an exact copy, as a producer's retry is. */
  async free(bench: Bench): Promise<void> {
    for (const [{ stream, step }, ids] of this.stagesIn(bench.hosted)) {
      const hold = { stream: stream.id, ticket: null, scope: [stream.id], state: 'passed' } as const;
      await inSlices(bench, ids, ([key, holders]) => {
        for (const [, likeness] of isSeen(step, key, bench) ? holders : []) {
          step.deduplicator?.changeHold({ key, hold: { ...hold, likeness } }, bench.context);
        }
      });
    }
  }

  /** The numbers of those whose ids later events have taken. */
  replaced(hosted: Hosted, bench: Bench): number[] {
    return this.stagesIn(hosted).flatMap(([stage, ids]) =>
      [...ids].flatMap(([key, holders]) => (isTaken(stage, key, bench) ? holders.map(([number]) => number) : []))
    );
  }

  /** Two of the chosen events are rivals too, if the second came once the first had been retracted. */
  refuseIfTaken(hosted: Hosted, bench: Bench, chosen: Chosen): void {
    const replaces = (first: number, second: number): boolean =>
      (chosen.get(second)?.arrivedMs ?? 0) >= (chosen.get(first)?.retractedMs ?? 0);
    for (const [stage, ids] of this.stagesIn(hosted)) {
      for (const [key, holders] of ids) {
        const numbers = holders.map(([number]) => number);
        const isRivalled = numbers.some((number, at) => at > 0 && replaces(numbers[at - 1] as number, number));
        if (isRivalled || isTaken(stage, key, bench)) {
          const cure = isRivalled ? 'Restore only one of the two.' : 'Retract that one first.';
          throw new Problem(
            409,
            `Event ${numbers[0]} cannot be restored: a later one with the same id has taken its place. ${cure}`
          );
        }
      }
    }
  }

  async take(bench: Bench): Promise<void> {
    for (const [{ step }, ids] of this.stagesIn(bench.hosted)) {
      await inSlices(bench, ids.keys(), (key) => step.deduplicator?.admit(key, {}, bench.context));
    }
  }

  private stagesIn({ solution }: Hosted): Array<[Stage, Map<string, Holder[]>]> {
    return [...this.ids].flatMap(([address, ids]): Array<[Stage, Map<string, Holder[]>]> => {
      const stage = solution.stages.get(address);
      return stage ? [[stage, ids]] : [];
    });
  }
}

function isSeen({ deduplicator }: Stage['step'], key: string, { steadyMs }: Bench): boolean {
  return deduplicator?.remembers(key, steadyMs) ?? false;
}

/** Whether an event with this id would be dropped as a copy anywhere. A gap in one branch leaves it taken in the others. */
function isTaken({ stream, step }: Stage, key: string, bench: Bench): boolean {
  const isFree = step.deduplicator?.journal.holds.of(key).some((hold) => isGap(hold) && hold.scope.includes(stream.id));
  return isSeen(step, key, bench) && !isFree;
}
