import type { Layout } from '../results/renamed-values';

/** Who a stream, function, value, topology, level or KPI is, whatever it is called now. */
export interface Identity {
  /** Names all that the part stores. Its first name, with the revision if an edit added it, so it is never used again. */
  id: string;
  /** The values that its results have had before, newest first. */
  layouts?: readonly Layout[] | undefined;
  /** Its `groupBy`, `partitionBy` or `by`, in the order in which its stored keys list them. */
  keyOrder?: readonly string[] | undefined;
  /** By id, the numbers of the streams that it reads or has read. Without it, they count from 0 as they are listed. */
  sourceNumbers?: ReadonlyArray<readonly [id: string, number: number]> | undefined;
}

/** Leads to a part by its current names. */
export type PartPath = readonly string[];

/** The identities that cannot be told from the definition, by `lineageKey`. It is stored with each revision. */
export type Lineage = Readonly<Record<string, Identity>>;

/** A stream is `[stream]`, a function `[stream, function]`, and a value `[stream, function, value]`. */
export function topologyPath(topology: string, ...part: [] | [kind: 'level' | 'kpi', name: string]): PartPath {
  return ['', 'topology', topology, ...part];
}

export function lineageKey(path: PartPath): string {
  return JSON.stringify(path);
}

export function identityIn(lineage: Lineage, path: PartPath): Identity {
  return lineage[lineageKey(path)] ?? { id: path.at(-1) as string };
}
