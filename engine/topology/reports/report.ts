import type { ResultMeta } from '../../model/api/results';
import type { Part, StreamResult } from '../../results/result';
import { loadResults, saveResults } from '../../results/storage';
import { parseInstant } from '../../time/instant';
import { detach } from '../../values/grouping';
import { parseJson } from '../../values/json';
import type { Stored } from '../../values/stored';
import type { Fields } from '../../values/value';

/** What it takes to combine an aggregate's result with others. */
export interface ReportSource {
  /** The start of its period or session. */
  readonly time: bigint;
  readonly part: Part;
  /** The aggregate no longer feeds the topology, and the next one may count the same events again. */
  readonly isSealed: boolean;
}

/** The newest result about one leaf, node or back end. It is kept whole, so that a KPI added later can read it. */
export interface Report {
  readonly json: string;
  /** The result's time, or its arrival if that came first. */
  readonly time: bigint;
  /** On the steady clock. */
  readonly seenAtMs: number;
  readonly source: ReportSource | undefined;
}

type StoredReport = readonly [json: string, time: bigint, seenAtMs: number, source: Stored, isSealed?: boolean];

export function dataOf(report: Report): Fields {
  return parseJson(report.json) as Fields;
}

/** For a report that has a source. */
export function resultOf(report: Report): StreamResult & { part: Part } {
  const { time, part } = report.source as ReportSource;
  return { data: dataOf(report), time, part };
}

/** A time in the `meta` of an aggregate's result. */
export function metaTime(data: Fields, name: 'start' | 'firstEventAt' | 'lastEventAt'): bigint {
  return parseInstant((data.meta as ResultMeta)[name]);
}

export function isOfSession({ source }: Report): boolean {
  return source?.part.recipe.ofSessions === true;
}

/** Names the aggregate's group that a report comes from. */
export function groupIdOf({ source }: Report): string {
  return JSON.stringify([source?.part.recipe.groupBy, source?.part.key]);
}

export function saveReport({ json, time, seenAtMs, source }: Report): Stored {
  const saved = source ? saveResults([{ data: {}, time: source.time, part: source.part }]) : null;
  return [json, time, seenAtMs, saved, source?.isSealed ?? false];
}

export function loadReport(state: Stored): Report {
  const [json, time, seenAtMs, saved, isSealed = false] = state as StoredReport;
  const result = saved === null ? undefined : loadResults(saved)[0];
  const source = result?.part && { time: result.time, part: result.part, isSealed };
  return { json: detach(json), time, seenAtMs, source };
}

/** What a source takes on the heap. Its recipe is shared, and not counted. */
export function bytesOfSource({ part }: ReportSource): number {
  return 150 + heapBytesOf([part.key, part.states, part.lookedUp]);
}

export function bytesOfReport({ json, source }: Report): number {
  return 100 + heapBytesOf(json) + (source ? bytesOfSource(source) : 0);
}

function heapBytesOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) {
    return 24 + value.length;
  }
  if (typeof value !== 'object' || value === null) {
    return 16;
  }
  return (Array.isArray(value) ? value : Object.values(value)).reduce((sum, item) => sum + heapBytesOf(item), 48);
}
