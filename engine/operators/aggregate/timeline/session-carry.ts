import type { AccumulatorTable } from '../../../accumulators/table';
import type { Session } from '../../../sessions/table/session';

import { type Reach, readingSpanOf } from './reach';
import type { Tracks } from './tracks';

/** For a session that is not its period's only one: its counters go on from the last reading that its group has released. */
export function followInSession(tracks: Tracks, reach: Reach, session: Session<AccumulatorTable>): void {
  const { key, states, slot, first, last } = session;
  const track = tracks.of(key);
  states.follow(slot, track.carry, readingSpanOf(reach, { start: first, end: last }));
  track.carry = states.saveCarry(slot);
  tracks.touch(track);
}
