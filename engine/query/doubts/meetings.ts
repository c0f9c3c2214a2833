import type { Allowance } from '../../results/allowance';

import type { Origin } from './origins';

const MEETING_BYTES = 250;

/** The origins of a point's results, and of those among them with the latest time. */
interface Meeting {
  origins: Origin[];
  latestMs: number;
  latest: Origin[];
}

/** Two origins whose results lie in one point. `areLatest`: both have one of its latest time. */
export type Pair = [point: string, one: Origin, other: Origin, areLatest: boolean];

/** Which origins meet in each point. */
export class Meetings {
  private readonly byPoint = new Map<string, Meeting>();

  constructor(private readonly memory: Allowance) {}

  add(point: string, origin: Origin, timeMs: number): void {
    let meeting = this.byPoint.get(point);
    if (!meeting) {
      this.memory.take(MEETING_BYTES + 2 * point.length);
      this.byPoint.set(point, (meeting = { origins: [], latestMs: timeMs, latest: [] }));
    }
    if (timeMs > meeting.latestMs) {
      [meeting.latestMs, meeting.latest] = [timeMs, []];
    }
    if (!meeting.origins.includes(origin)) {
      meeting.origins.push(origin);
    }
    if (timeMs === meeting.latestMs && !meeting.latest.includes(origin)) {
      meeting.latest.push(origin);
    }
  }

  /** Those of one point at a time. */
  *pairs(): Generator<Pair[]> {
    for (const [point, { origins, latest }] of this.byPoint) {
      yield origins.flatMap((one, at) =>
        origins.slice(at + 1).map((other): Pair => [point, one, other, latest.includes(one) && latest.includes(other)])
      );
    }
  }
}
