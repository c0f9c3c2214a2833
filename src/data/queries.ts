import { useQuery, type UseQueryResult } from '@tanstack/react-query';

import { DAY_MS } from '../../engine/model/duration';
import type { Frame } from '../../engine/model/query/frames';
import type { QuerySource } from '../../engine/model/query/query';
import type { QueryAnswer, QueryRequest } from '../../engine/model/query/request';
import { shorten } from '../format/values';
import { type Bounds, boundsOf, type RawRange } from '../navigation/timeRange';

import { request } from './request';
import { solutionKey } from './scope';

export interface Series {
  name: string;
  labels: Record<string, string>;
  times: number[];
  values: Array<number | null>;
}

export interface SeriesAnswer {
  series: Series[];
  notices: string[];
}

function seriesOf({ name, fields }: Frame): Series[] {
  const [time, value] = fields;
  if (time?.type !== 'time' || value?.type !== 'number') {
    return [];
  }
  return [
    {
      name: shorten(value.config?.displayNameFromDS ?? name),
      labels: value.labels ?? {},
      times: time.values.map(Number),
      values: value.values.map((point) => (point === null ? null : Number(point))),
    },
  ];
}

async function requestSeries(json: QueryRequest): Promise<SeriesAnswer> {
  const { frames } = await request<QueryAnswer>('/v1/query', { method: 'POST', json });
  return {
    series: frames.flatMap(seriesOf),
    notices: frames.flatMap(({ notices }) => notices.map(({ text }) => text)),
  };
}

const TREND_MS = 3_600_000;
const TREND_POINTS = 120;

/** Each aggregator's active sessions over the last hour. */
export function useSessionTrends(solution: string, enabled: boolean): UseQueryResult<SeriesAnswer> {
  return useQuery({
    queryKey: solutionKey(solution, 'trends'),
    enabled,
    queryFn: () => {
      const to = Date.now();
      return requestSeries({
        query: { queryType: 'metrics', metrics: ['activeSessions'], mode: 'history', solutions: [solution] },
        from: to - TREND_MS,
        to,
        maxDataPoints: TREND_POINTS,
      });
    },
  });
}

/** The labels of the aggregators on which the rule for old sessions would fire. */
export function useStuckAggregators(solution: string): UseQueryResult<Array<Series['labels']>> {
  return useQuery({
    queryKey: solutionKey(solution, 'stuck'),
    async queryFn() {
      const query: QuerySource = { queryType: 'metrics', metrics: ['oldestSessionAgeShare'], solutions: [solution] };
      const json: QueryRequest = { query, from: Date.now(), to: Date.now() };
      const { frames } = await request<QueryAnswer>('/v1/query', { method: 'POST', json });
      return frames.flatMap(({ fields: [share] }) =>
        share?.type === 'number' && Number(share.values[0]) > 1 ? [share.labels ?? {}] : []
      );
    },
  });
}

export type ChartAnswer = SeriesAnswer & { range: Bounds };

const CHART_POINTS = 1000;
const YEAR_MS = 366 * 86_400_000;
const MAX_NARROWINGS = 4;
/** The engine widens a step to a whole week, month or so: never eightfold. */
const STEPS_PER_POINT = 8;
const ENOUGH_STEPS = 100;

/** The engine does not tell when a stream's results begin and end, so a wide range is narrowed to those it holds. */
async function requestAllTime(query: QuerySource): Promise<ChartAnswer> {
  let asked = { from: 0, to: Date.now() + YEAR_MS };
  for (let round = 1; ; round++) {
    const answer = await requestSeries({ query, ...asked, maxDataPoints: CHART_POINTS });
    const times = answer.series.flatMap((series) => series.times);
    const stepMs = Math.ceil((asked.to - asked.from) / CHART_POINTS);
    const [from, to] = [Math.min(...times), Math.max(...times)];
    if (times.length === 0) {
      return { ...answer, range: asked };
    }
    if (round === MAX_NARROWINGS || to - from >= ENOUGH_STEPS * stepMs) {
      // Around a lone point the axis spans days, so that its labels have the date.
      const marginMs = from === to ? DAY_MS : 0;
      return { ...answer, range: { from: from - marginMs, to: to + marginMs } };
    }
    asked = { from, to: to + STEPS_PER_POINT * stepMs };
  }
}

/** The series of a query over a range, or with none over all time. */
export function useSeries(
  solution: string,
  query: QuerySource,
  range: RawRange | undefined
): UseQueryResult<ChartAnswer> {
  return useQuery({
    queryKey: solutionKey(solution, 'series', query, range),
    queryFn: async () => {
      if (!range) {
        return requestAllTime(query);
      }
      const bounds = boundsOf(range);
      return { ...(await requestSeries({ query, ...bounds, maxDataPoints: CHART_POINTS })), range: bounds };
    },
  });
}
