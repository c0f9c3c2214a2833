import type { HistoryReducer } from '../../model/api/topologies';
import { METRICS, type MetricName } from '../../model/query/metrics';
import { takesAll } from '../../model/query/parts';
import type { Query } from '../../model/query/query';
import type { Allowance } from '../../results/allowance';
import { chooser } from '../filters';
import type { Labels, Series } from '../frames/series';

import type { Reading, Sample, SampleHistory } from './sample';
import { Track } from './track';

const POINT_BYTES = 80;
const TRACK_BYTES = 400;

/** One solution, or the engine itself. */
export interface Measured {
  labels: Labels;
  metrics: MetricName[];
  history: SampleHistory;
  read(): Promise<Reading[]>;
}

/** The tracks of the chosen metrics and subjects. */
export class Tracks {
  private readonly byKey = new Map<string, { metric: MetricName; labels: Labels; track: Track }>();
  private readonly takesStream: (name: string) => boolean;
  private readonly takesFunction: (name: string) => boolean;
  private previousMs: number | undefined;
  /** The last sample that counters took. */
  private countedMs: number | undefined;

  constructor(
    private readonly measured: Measured,
    private readonly query: Query<'metrics'>,
    private readonly memory: Allowance
  ) {
    this.takesStream = chooser(query.streams);
    this.takesFunction = chooser(query.functions);
  }

  startFrom(sample: Sample): void {
    this.visit(sample, (track, value) => track.startFrom({ atMs: sample.atMs, value }));
    this.previousMs = this.countedMs = sample.atMs;
  }

  /** Gauges take every sample of a step, and counters only the one that ends it. */
  add(sample: Sample, step: number, endsStep: boolean): void {
    const { atMs } = sample;
    if (atMs <= (this.previousMs ?? -Infinity)) {
      return;
    }
    this.visit(sample, (track, value, metric) => {
      const known = track.points.length;
      if (!METRICS[metric].counter) {
        track.gather({ atMs, value }, step, this.reducerOf(metric));
      } else if (endsStep) {
        track.add({ atMs, value }, this.countedMs);
      }
      this.memory.take(POINT_BYTES * (track.points.length - known));
    });
    this.previousMs = atMs;
    this.countedMs = endsStep ? atMs : this.countedMs;
  }

  /** With `longestStepMs`, over time. Otherwise one number, and only for what still exists. */
  series(longestStepMs: number | undefined): Series[] {
    return [...this.byKey.values()].flatMap(({ metric, labels, track }) => {
      const { title, unit, counter } = METRICS[metric];
      const series = { name: metric, title, labels, unit: counter && this.query.counters === 'rate' ? 'cps' : unit };
      if (longestStepMs === undefined) {
        return track.points.at(-1)?.atMs === this.previousMs ? { ...series, values: [track.overall] } : [];
      }
      const points = track.withGaps(longestStepMs);
      const times = points.map(({ atMs }) => atMs);
      return points.length > 0 ? { ...series, times, values: points.map(({ value }) => value) } : [];
    });
  }

  /** By default a step shows its worst sample, so that a wide range hides no trouble. */
  private reducerOf(metric: MetricName): HistoryReducer {
    const { mode, reducer } = this.query;
    if (mode === 'current') {
      return 'last';
    }
    return reducer === 'auto' || reducer === 'merge' ? (METRICS[metric].isBadWhenLow ? 'min' : 'max') : reducer;
  }

  private visit({ readings }: Sample, take: (track: Track, value: number | null, metric: MetricName) => void): void {
    for (const { values, ...subject } of readings.filter((reading) => this.takes(reading))) {
      for (const metric of this.measured.metrics) {
        const value = values[metric];
        if (value !== undefined) {
          take(this.trackOf(metric, subject), value, metric);
        }
      }
    }
  }

  private takes({ stream, function: name }: Reading): boolean {
    if (stream === undefined) {
      return true;
    }
    return this.takesStream(stream) && (name === undefined ? takesAll(this.query.functions) : this.takesFunction(name));
  }

  private trackOf(metric: MetricName, subject: Labels): Track {
    const key = [metric, subject.stream, subject.function, subject.connector].join('/');
    let entry = this.byKey.get(key);
    if (entry === undefined) {
      this.memory.take(TRACK_BYTES);
      const track = new Track(METRICS[metric].counter ? this.query.counters : 'total');
      entry = { metric, labels: { ...this.measured.labels, ...subject }, track };
      this.byKey.set(key, entry);
    }
    return entry.track;
  }
}
