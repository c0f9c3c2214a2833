import type { Continuity } from '../../../accumulators/measure';
import type { Measures } from '../../../accumulators/measures';
import type { Recipe } from '../../../results/result';
import type { Aggregator } from '../../../sessions/aggregator';

import type { Timeline } from './timeline';
import type { Track } from './track';
import type { Tracks } from './tracks';

type Edited = Pick<Aggregator, 'table' | 'wholes' | 'settings'> & {
  timeline: Timeline | undefined;
  measures: Measures;
  recipe: Recipe;
};

/** Precedes the adoption of the sessions. `goesOn` is given if the values have changed. */
export function adoptTracks(
  tracks: Tracks | undefined,
  { timeline, wholes, measures, recipe, settings }: Edited,
  previous: Edited,
  hasSamePeriods: boolean,
  goesOn: Continuity | undefined
): void {
  const { table } = previous;
  if (previous.timeline && !(timeline && hasSamePeriods)) {
    table.allSlots().forEach((slot) => table.rows.countAt(slot) === 0 && table.remove(slot));
  }
  if (tracks && !(previous.timeline && hasSamePeriods)) {
    // A step from before lies in the periods of those that follow it. They may be longer than usual.
    const overlapMs = 2 * (timeline?.reach.steps ?? 0) * (recipe.everyMs ?? 0);
    const hasSameGroups = String(recipe.groupBy) === String(previous.recipe.groupBy);
    if (previous.settings.rules.anchors && !settings.rules.anchors) {
      dropAnchors(tracks);
    }
    restartTracks(tracks, hasSameGroups, (wholes?.newestMs ?? -Infinity) + overlapMs);
  }
  if (tracks && goesOn) {
    convertCarries(tracks, previous.measures, measures, goesOn);
  }
}

/**
 * For when the tracks no longer say which periods have results, of which the newest starts at `newestMs`. With the same
 * groups, they keep their readings.
 */
function restartTracks(tracks: Tracks, hasSameGroups: boolean, newestMs: number): void {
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

/** Leaves each group one track, with the readings of the one that has come furthest. */
function dropAnchors(tracks: Tracks): void {
  for (const group of new Set(Array.from(tracks.all(), (track) => track.group))) {
    const all = tracks.ofGroup(group);
    const [latest] = all.toSorted((one, other) => Number(lastTimeOf(other) - lastTimeOf(one)));
    tracks.of(group).carry = latest?.carry ?? null;
    all.filter(({ anchor }) => anchor !== 0).forEach((track) => tracks.delete(track));
  }
}

function lastTimeOf({ lastEvent, newest }: Track): bigint {
  return lastEvent ?? newest?.start ?? 0n;
}

/** Fits the tracks' readings to another list of values. */
function convertCarries(tracks: Tracks, from: Measures, to: Measures, goesOn: Continuity): void {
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
