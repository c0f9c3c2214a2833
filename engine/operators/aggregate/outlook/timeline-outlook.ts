import type { Interval } from '../../../periods/periods';
import type { Outlook, Prospect } from '../../../sessions/outlook';
import type { Loading } from '../../../state/loading';
import { msToNanos } from '../../../time/instant';
import { GroupWholes } from '../timeline/group-wholes';
import type { Timeline, TimelineHost } from '../timeline/timeline';
import type { Track } from '../timeline/track';
import { Wholes } from '../wholes/wholes';

import { Forecast, type Outcome, type Workbench } from './forecast';
import { gatherInSlices, inSlices } from './slices';

/** What it costs to pass a group over, as a share of working it out. */
const LOOK_COST = 0.1;

/** For an aggregate whose periods depend on those before them. */
export class TimelineOutlook implements Outlook {
  readonly changesValues: boolean;

  constructor(
    private readonly host: TimelineHost,
    private readonly timeline: Timeline
  ) {
    this.changesValues = timeline.reach.takesReadings || timeline.slider !== undefined;
  }

  ofSessions(ids: Iterable<number>, nowMs: number): Iterable<Loading<Map<number, Prospect>>> {
    const { host, timeline } = this;
    return this.forecasts(
      ids,
      nowMs,
      (id) => {
        const session = host.table.find(id);
        const step = session && host.boundsOf(session);
        const track = session && timeline.tracks.find(session.key, step);
        return track && step && { track, step };
      },
      () => new Map<number, Prospect>(),
      (into, id, { prospect }) => into.set(id, prospect)
    );
  }

  ofGroups(isWanted: (key: string) => boolean, nowMs: number): Iterable<Loading<Prospect[]>> {
    const { host, timeline } = this;
    const now = msToNanos(nowMs);
    // A group's track may end and begin again between two slices.
    const seen = new Set<string>();
    return this.forecasts(
      timeline.tracks.inMemory(),
      nowMs,
      (track) => {
        const open = track.earliestOpen((id) => host.table.find(id));
        const known = open ? host.boundsOf(open) : track.newest;
        const isLive = known && (open !== undefined || known.end > now);
        if (!isLive || seen.has(track.key) || !isWanted(track.group)) {
          return undefined;
        }
        seen.add(track.key);
        return { track, step: host.settings.rules.periodAt(now, known.anchor) as Interval };
      },
      (): Prospect[] => [],
      (into, _track, { prospect, stands }) => stands && into.push(prospect)
    );
  }

  /** One slice copies what some forecasts need, and reads their wholes in one search. The next few work them out. */
  private *forecasts<Item, Result>(
    items: Iterable<Item>,
    nowMs: number,
    placeOf: (item: Item) => { track: Track; step: Interval } | undefined,
    empty: () => Result,
    add: (into: Result, item: Item, outcome: Outcome) => unknown
  ): Generator<Loading<Result>> {
    const { host, timeline } = this;
    const { createStates } = host.settings;
    const live = host.wholes as Wholes;
    const forecasts: Array<[Item, Forecast]> = [];
    const slices = inSlices(items, () => {
      const [copies, table] = [createStates(), createStates()];
      const bench: Workbench = { host, timeline, wholes: live, now: msToNanos(nowMs), copies, copyCount: 0, table };
      return {
        take(item) {
          const place = placeOf(item);
          const forecast = place && new Forecast(bench, place.track, place.step);
          if (!forecast) {
            return LOOK_COST;
          }
          forecasts.push([item, forecast]);
          return forecast.cost;
        },
        *finish() {
          // The sessions have been copied, and whatever they become meanwhile must not count again.
          const wholes = new Wholes(live.host, live.archive.frozen());
          yield* GroupWholes.runAll(
            wholes,
            forecasts.map(([, forecast]) => forecast.read())
          );
          return empty();
        },
      };
    });
    for (const slice of slices) {
      yield slice;
      yield* gatherInSlices(forecasts.splice(0), empty, ([item, forecast], into) => {
        add(into, item, forecast.workOut());
        return forecast.cost + forecast.stepCount;
      });
    }
  }
}
