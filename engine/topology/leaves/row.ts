import type { Part, StreamResult } from '../../results/result';
import { loadResults, saveResults } from '../../results/storage';
import type { Stored } from '../../values/stored';
import { parseInstant } from '../../time/instant';
import { detach } from '../../values/grouping';
import { parseJson } from '../../values/json';
import type { ResultMeta } from '../../model/api/results';
import type { Fields } from '../../values/value';

/** The newest result about one leaf, node or back end. It is kept whole, so that a KPI added later can read it. */
export interface Row {
  readonly json: string;
  /** The result's time, or its arrival if that came first. */
  readonly time: bigint;
  /** On the steady clock. */
  readonly seenAtMs: number;
  /** What it takes to combine it with other results: the start of its period or session, and its states. */
  readonly source: { time: bigint; part: Part } | null;
  /** It is from an aggregate that no longer feeds the topology, and whose events the next may count again. */
  readonly isSealed?: boolean;
  /** Set on the way to a pass, if the key has the rows of several groups. The one with the newest event is first. */
  readonly groups?: readonly Row[];
}

type StoredRow = readonly [json: string, time: bigint, seenAtMs: number, source: Stored, isSealed?: boolean];

export function dataOf(row: Row): Fields {
  return parseJson(row.json) as Fields;
}

/** For a row that has a source. */
export function resultOf(row: Row): Required<StreamResult> & { part: Part } {
  return { data: dataOf(row), ...(row.source as NonNullable<Row['source']>) };
}

/** A time in the `meta` of an aggregate's result. */
export function metaTime(data: Fields, name: 'start' | 'firstEventAt' | 'lastEventAt'): bigint {
  return parseInstant((data.meta as ResultMeta)[name]);
}

export function isOfSession({ source }: Row): boolean {
  return source?.part.recipe.ofSessions === true;
}

/** Names the aggregate's group that a row comes from. */
export function groupIdOf({ source }: Row): string {
  return JSON.stringify([source?.part.recipe.groupBy, source?.part.key]);
}

export function saveRow({ json, time, seenAtMs, source, isSealed }: Row): Stored {
  const saved = [json, time, seenAtMs, source && saveResults([{ data: {}, ...source }])];
  return isSealed ? [...saved, true] : saved;
}

export function loadRow(state: Stored): Row {
  const [json, time, seenAtMs, saved, isSealed] = state as StoredRow;
  const result = saved === null ? undefined : loadResults(saved)[0];
  const source = result?.part ? { time: result.time, part: result.part } : null;
  const row = { json: detach(json), time, seenAtMs, source };
  return isSealed ? { ...row, isSealed } : row;
}
