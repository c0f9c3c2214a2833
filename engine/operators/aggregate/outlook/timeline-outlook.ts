import type { Interval } from '../../../periods/periods';
import type { Outlook, Prospect } from '../../../sessions/outlook';
import type { Loading } from '../../../state/loading';
import { msToNanos } from '../../../time/instant';
import { GroupWholes } from '../timeline/group-wholes';
import type { Timeline, TimelineHost } from '../timeline/timeline';
import type { Track } from '../timeline/track';
import { Wholes } from '../wholes/wholes';

import { Forecast, type Workbench } from './forecast';
import { inSlices } from './slices';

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
      (done) => new Map(done.map(([id, { prospect }]) => [id, prospect as Prospect]))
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
      (done) => done.flatMap(([, { prospect, stands }]) => (stands ? (prospect as Prospect) : []))
    );
  }

  private forecasts<Item, Result>(
    items: Iterable<Item>,
    nowMs: number,
    placeOf: (item: Item) => { track: Track; step: Interval } | undefined,
    gather: (done: Array<[Item, Forecast]>) => Result
  ): Iterable<Loading<Result>> {
    const { host, timeline } = this;
    return inSlices(items, () => {
      const live = host.wholes as Wholes;
      const bench: Workbench = {
        host,
        timeline,
        wholes: live,
        now: msToNanos(nowMs),
        copies: host.settings.createStates(),
        copyCount: 0,
        table: host.settings.createStates(),
      };
      const forecasts: Array<[Item, Forecast]> = [];
      return {
        take(item) {
          const place = placeOf(item);
          const forecast = place && new Forecast(bench, place.track, place.step);
          void (forecast && forecasts.push([item, forecast]));
          return forecast?.cost ?? LOOK_COST;
        },
        *finish() {
          // The sessions have been copied, and whatever they become meanwhile must not count again.
          const wholes = new Wholes(live.host, live.archive.frozen());
          yield* GroupWholes.runAll(
            wholes,
            forecasts.map(([, forecast]) => forecast.run())
          );
          return gather(forecasts);
        },
      };
    });
  }
}
