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
import type { Allowance } from '../results/allowance';
import type { ResultBlock, ResultRows } from '../results/block/block';
import type { ResultFilter, TimeRange } from '../results/filter';
import type { StreamResult } from '../results/result';
import type { Aggregator } from '../sessions/aggregator';
import type { SessionScope } from '../sessions/counting';
import type { Load, Prospect } from '../sessions/outlook';
import type { Session } from '../sessions/table/session';
import type { Census } from '../sessions/table/session-table';
import type { Solution } from '../solution/solution';
import type { Views } from '../topology/read/views';
import type { Sliced } from '../topology/sliced';

import type { SavedFormers } from './doubts/aggregates';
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
  census(aggregator: Aggregator): Census;
  /** How many of the partitions that the solution uses no engine runs. */
  missingPartitions(): number;
  /** Null if it cannot be told. */
  count(aggregator: Aggregator, scope: SessionScope): Promise<number | null>;
  /** Copies of those whose group passes the filters. The result of any other that has been open is stored by then. */
  sessions(aggregator: Aggregator, filters: readonly Filter[]): Promise<Session[]>;
  /** See `Outlook.ofGroups`. The result of any other group is stored by then. */
  prospects(aggregator: Aggregator, filters: readonly Filter[], nowMs: number): Promise<Prospect[]>;
  timeoutCounts(aggregator: Aggregator, metrics: readonly MetricName[]): Promise<Reading['values']>;
  /** See `oldestUnexcusedMs`. */
  oldestUnexcusedMs(aggregator: Aggregator): Promise<number | null>;
}

export interface SolutionView {
  readonly core: Solution;
  readonly elsewhere?: Elsewhere | undefined;
  readonly load: Load;
  readonly history: SampleHistory;
  readonly formerAggregates: SavedFormers;
  readonly connectors: readonly ConnectorStatus[];
  /** It has every result that was released before this call. */
  results(stream: string): Promise<ResultsView>;
  /** How many would add to these results. Null if that cannot be told. */
  openSessions(stream: string, filter: ResultFilter): Promise<number | null>;
  /** Newest first. */
  activity(fromMs: number, toMs: number): AsyncIterable<Iterable<Activity>>;
  topology(name: string): TopologyView;
}

export type NeedsStates = (block: ResultBlock, row: number) => boolean;

/** The stored results of one stream. They are numbered from 1, in release order, and come in that order. */
export interface ResultsView {
  /** The number of the last. */
  readonly end: number;
  /** The current revision of each result, and no withdrawn one. */
  scan(range: TimeRange, after?: number, upTo?: number): AsyncIterable<ResultRows>;
  /** Every revision, and withdrawals too. */
  scanRevisions(range: TimeRange, after?: number): AsyncIterable<ResultRows>;
  /** For each whole, the numbers of its parts. */
  wholes(range: TimeRange, select: (found: ResultRows) => Int32Array): AsyncIterable<number[][]>;
  /** Joins the parts with these numbers. Each whole gives one result, several if its parts are not alike, or none if it has expired. */
  joined(wholes: ReadonlyArray<readonly number[]>, needsStates?: NeedsStates): AsyncIterable<StreamResult[][]>;
}

export interface TopologyView {
  summary(): TopologySummary;
  /** Runs a reader on KPIs that hold all that was taken before, and that hold still. */
  ask<Outcome>(read: (views: Views) => Sliced<Outcome>): Promise<Outcome>;
  nodes(query: ParsedNodeQuery): Promise<NodePage>;
  history(query: ParsedHistoryQuery): Promise<HistorySeries[]>;
}

/** What one query is answered from. */
export type QueryContext = ViewContext & Omit<ParsedQueryRequest, 'query'>;

/** What any read of the view has. */
export interface ViewContext {
  engine: EngineView;
  nowMs: number;
  pacer: Pacer;
  memory: Allowance;
}
