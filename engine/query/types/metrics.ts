import type { Frame, Notice } from '../../model/query/frames';
import { metricLabels } from '../../model/query/metric-labels';
import { METRICS, type MetricName } from '../../model/query/metrics';
import type { Query } from '../../model/query/query';
import { type AdHocFilters, type LabelTest, labelTestOf } from '../ad-hoc';
import { chooser } from '../filters';
import { incompleteNotices } from '../frames/notices';
import { checkSeriesCount } from '../frames/selection';
import { checkPointCount, seriesFrames, type Series } from '../frames/series';
import { inspectLink, rejectedLink, type Link } from '../links';
import { connectorReading, diskReading, streamReadings } from '../metrics/readings';
import type { Reading, Sample } from '../metrics/sample';
import { Tracks, type Measured } from '../metrics/tracks';
import { stepMsOf, withStep } from '../steps';
import type { QueryContext } from '../view';

type MetricsQuery = Query<'metrics'>;

export async function metrics(query: MetricsQuery, asked: QueryContext, adHoc: AdHocFilters): Promise<Frame[]> {
  const overTime = query.mode === 'history';
  const context = withStep(asked, overTime ? query.step : undefined);
  const passes = seriesTest(query, adHoc);
  const series: Series[] = [];
  for (const measured of measuredBy(query, context).filter((each) => each.metrics.length > 0)) {
    series.push(...(await seriesOf(measured, query, context)).filter(passes));
    checkSeriesCount(series.length);
    checkPointCount(series);
  }
  const notices = overTime ? stepNotices(series, query, context) : [];
  return seriesFrames(series, { ...query, overTime, nameLabel: 'metric', names: query.metrics, notices, linksOf });
}

function seriesTest({ metrics: names }: MetricsQuery, adHoc: AdHocFilters): (series: Series) => boolean {
  const tests = new Map<string, LabelTest>(
    [...new Set(names)].map((name) => [name, labelTestOf(adHoc.take(metricLabels(name), METRICS[name].title))])
  );
  // A stream's own series has no function.
  return ({ name, labels }) => tests.get(name)?.({ function: '', ...labels }) ?? true;
}

/** Only a point that adds up over its step is any smaller for lacking a part of it. */
function stepNotices(series: readonly Series[], query: MetricsQuery, context: QueryContext): Notice[] {
  const addsUp = ({ name }: Series): boolean =>
    METRICS[name as MetricName].counter ? query.counters === 'increase' : ['sum', 'count'].includes(query.reducer);
  const sampleMs = context.engine.diskHistory.intervalMs;
  const stepMs = Math.max(stepMsOf(context), sampleMs);
  const startOf = (timeMs: number): number => Math.floor(timeMs / stepMs) * stepMs;
  return incompleteNotices(
    series.filter(addsUp).map(({ times = [] }) => times),
    { spanOf: (timeMs) => [startOf(timeMs), startOf(timeMs) + stepMs], grainMs: sampleMs },
    { ...context, from: context.from - sampleMs + 1 }
  );
}

function measuredBy(query: MetricsQuery, { engine, nowMs, pacer }: QueryContext): Measured[] {
  const names = [...new Set(query.metrics)];
  const isOfEngine = (metric: MetricName): boolean => METRICS[metric].subjects.includes('engine');
  const gauge = { nowMs, pacer, metrics: names, takesFunction: chooser(query.functions) };
  const takesStream = chooser(query.streams);

  const solutions = engine
    .solutionNames()
    .filter(chooser(query.solutions))
    .map((solution): Measured => {
      const { core, history, elsewhere, connectors } = engine.solution(solution);
      return {
        labels: { solution },
        metrics: names.filter((metric) => !isOfEngine(metric)),
        history,
        read: async () => {
          const streams = [...core.streams.values()].filter(({ name }) => takesStream(name));
          return [...(await streamReadings(streams, { ...gauge, elsewhere })), ...connectors.map(connectorReading)];
        },
      };
    });
  const read = async (): Promise<Reading[]> => [diskReading(await engine.diskUse())];
  return [...solutions, { labels: {}, metrics: names.filter(isOfEngine), history: engine.diskHistory, read }];
}

async function seriesOf(measured: Measured, query: MetricsQuery, context: QueryContext): Promise<Series[]> {
  const { history } = measured;
  const overTime = query.mode === 'history';
  const countsRises = query.counters !== 'total' && measured.metrics.some((metric) => METRICS[metric].counter);
  const stepMs = Math.max(stepMsOf(context), history.intervalMs);
  const tracks = new Tracks(measured, query, context.memory);
  const { from, to, nowMs, pacer } = context;

  const before = countsRises ? await history.before(from, nowMs) : undefined;
  if (before) {
    tracks.startFrom(before);
  }
  // The present is the last sample of a range that reaches it.
  const endsNow = !overTime || (from <= nowMs && nowMs - history.intervalMs <= to);
  const lastMs = overTime ? Math.min(to, nowMs) : nowMs;
  const stepOf = ({ atMs }: Sample): number => Math.floor(atMs / stepMs);
  let pending: Sample | undefined;
  const add = (next: Sample | undefined): void => {
    if (pending) {
      tracks.add(pending, stepOf(pending), !next || stepOf(next) !== stepOf(pending));
    }
    pending = next;
  };
  if (overTime || countsRises) {
    const readsAll = overTime && query.reducer !== 'last' && measured.metrics.some((name) => !METRICS[name].counter);
    for await (const sample of history.within(
      from,
      endsNow ? lastMs - 1 : to,
      readsAll ? 0 : stepMs,
      measured.metrics
    )) {
      await pacer.each([sample], add);
    }
  }
  if (endsNow) {
    add({ atMs: lastMs, readings: await measured.read() });
  }
  add(undefined);
  return tracks.series(overTime ? 3 * stepMs : undefined);
}

function linksOf({ name, labels: { solution, stream, function: functionName } }: Series): Link[] | undefined {
  if (solution === undefined || stream === undefined) {
    return undefined;
  }
  if (name === 'eventsRejected') {
    return [rejectedLink(solution, stream)];
  }
  const isOfSessions = METRICS[name as MetricName].subjects.every((subject) => subject === 'aggregator');
  return isOfSessions && functionName ? [inspectLink({ solution, stream, function: functionName })] : undefined;
}
