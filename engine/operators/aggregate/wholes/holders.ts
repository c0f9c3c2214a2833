import type { StreamContext } from '../../../exchange/context';
import type { Interval } from '../../../periods/periods';
import type { Recipe } from '../../../results/result';
import type { Span } from '../../../state/archive';
import type { Loading } from '../../../state/loading';
import type { Fields } from '../../../values/value';

import type { Publishing } from './publisher';
import type { Placed, Totals, Whole } from './whole';
import type { WholeFiles } from './whole-files';

/** What holds some of an aggregate's inputs: an open session, or a result that has been released. */
export interface Holder extends Totals, Placed {
  /** The session's number. */
  session: number;
}

export function isReleased(holder: Holder): holder is Whole {
  return 'key' in holder;
}

/** What the keeper of wholes needs of its aggregate. */
export interface SessionHost extends Publishing {
  readonly recipe: Recipe;
  /** Its inputs' fields that it reads. */
  readonly reads: readonly string[];
  keyOf(data: Fields): string;
  /** Throws a Rejection if the input has no usable anchor. */
  periodOf(data: Fields, time: bigint): Interval | undefined;
  /** Undefined if it is not open. */
  openSession(id: number): Holder | undefined;
  /** The open session that an input would join. */
  openSessionFor(data: Fields, time: bigint): Holder | undefined;
  /** Gives an open session other totals, and drops it if they are empty. The caller sees to the tally. */
  rewrite(id: number, totals: Totals, context?: StreamContext): void;
  /** An id that no session has. */
  newId(): { session: number; id: string };
  endBatch(context: StreamContext): void;
}

/** What now holds the inputs that these sessions took. One that was deleted, or has expired, has no entry. */
export function* holdersOf(
  host: SessionHost,
  files: WholeFiles,
  sessions: Iterable<number>,
  span: Span
): Loading<Map<number, Holder>> {
  const known = new Map<number, Holder | number>();
  const asked = [...new Set(sessions)];
  for (let next = asked; next.length > 0;) {
    const closed = new Set<number>();
    for (const id of next) {
      const open = host.openSession(id);
      void (open ? known.set(id, open) : closed.add(id));
    }
    const found = yield* files.findBySession(closed, span);
    found.forEach((holder, id) => known.set(id, holder));
    next = [...new Set(found.values())].filter((each): each is number => typeof each === 'number' && !known.has(each));
  }
  const holders = new Map<number, Holder>();
  for (const id of asked) {
    let holder = known.get(id);
    while (typeof holder === 'number') {
      holder = known.get(holder);
    }
    if (holder) {
      holders.set(id, holder);
    }
  }
  return holders;
}
