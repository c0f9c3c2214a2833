import type { Continuity } from '../../../accumulators/measure';
import type { Measures } from '../../../accumulators/measures';
import type { SessionTable } from '../../../sessions/table/session-table';

import type { Tracks } from './tracks';

export function dropEmptySessions(table: SessionTable): void {
  table.allSlots().forEach((slot) => table.rows.countAt(slot) === 0 && table.remove(slot));
}

/**
 * For when the tracks no longer say which periods have results, of which the newest starts at `newestMs`. With the same
 * groups, they keep their readings.
 */
export function restartTracks(tracks: Tracks, hasSameGroups: boolean, newestMs = -Infinity): void {
  tracks.doubtUpTo(newestMs);
  for (const track of tracks.all()) {
    tracks.touch(track);
    track.newest = track.lastEvent = undefined;
    track.oldestMs = Infinity;
    track.doubtUpToMs = Math.max(track.doubtUpToMs, newestMs);
    if (!hasSameGroups) {
      tracks.delete(track);
    }
  }
}

/** Fits the tracks' readings to another list of values. */
export function convertCarries(tracks: Tracks, from: Measures, to: Measures, goesOn: Continuity): void {
  const table = to.createTable();
  for (const track of tracks.all()) {
    if (track.carry) {
      table.clear(0);
      table.adoptSaved(0, from, track.carry, goesOn);
      track.carry = table.takesReadings ? table.saveCarry(0) : null;
      tracks.touch(track);
    }
  }
}
