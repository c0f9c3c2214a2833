import type { StreamResult } from '../results/result';
import type { Aggregator } from '../sessions/aggregator';
import type { Session } from '../sessions/session';
import type { Solution } from '../solution/solution';
import type { Activity } from '../model/api/activity';
import type { ConnectorStatus } from '../model/api/connectors';
import type { EngineStatus } from '../model/api/status';
import type {
  HistorySeries,
  NodePage,
  ParsedHistoryQuery,
  ParsedNodeQuery,
  TopologySummary,
} from '../model/api/topologies';
import type { MetricName } from '../model/query/metrics';
import type { Filter } from '../model/query/parts';
import type { ParsedQueryRequest } from '../model/query/request';

import type { Reading, SampleHistory } from './metrics/sample';
import type { Pacer } from './pacer';

/** All that queries see of an engine: one organisation's part, to read only. */
export interface EngineView {
  solutionNames(): string[];
  /** Throws a Problem if there is none. */
  solution(name: string): SolutionView;
  diskUse(): Promise<EngineStatus['disk']>;
  readonly diskHistory: SampleHistory;
}

/** Reaches the sessions of aggregators that do not hold them themselves. */
export interface Elsewhere {
  /** Copies of those whose group passes the filters. The result of any other that has been open is stored by then. */
  sessions(aggregator: Aggregator, filters: readonly Filter[]): Promise<Session[]>;
  timeoutCounts(aggregator: Aggregator, metrics: readonly MetricName[]): Promise<Reading['values']>;
}

export interface SolutionView {
  readonly core: Solution;
  readonly elsewhere?: Elsewhere | undefined;
  readonly history: SampleHistory;
  readonly connectors: readonly ConnectorStatus[];
  /** In release order. It has every result that was released before the first block is asked for. */
  results(stream: string, range: ResultRange): AsyncIterable<ResultBlock>;
  /** Newest first. */
  activity(fromMs: number, toMs: number): AsyncIterable<Iterable<Activity>>;
  topology(name: string): TopologyView;
}

export interface ResultRange {
  /** Only results with a time from `fromMs` up to, but not including, `toMs`. */
  fromMs?: number;
  toMs?: number;
  /** Only those released after the block with this `last`. */
  after?: number;
}

export interface ResultBlock extends Iterable<StreamResult> {
  last: number;
}

export interface TopologyView {
  summary(): TopologySummary;
  nodes(query: ParsedNodeQuery): Promise<NodePage>;
  history(query: ParsedHistoryQuery): Promise<HistorySeries[]>;
}

/** What one query is answered from. */
export interface Context extends Omit<ParsedQueryRequest, 'query'> {
  engine: EngineView;
  nowMs: number;
  pacer: Pacer;
}
