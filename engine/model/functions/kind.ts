import type { z } from 'zod';

import type { Alignment } from '../definition/common';
import type { ValuesDefinition } from '../definition/values';
import type { Duration } from '../duration';

import type { SectionSpec } from './form';

/** The results that a function makes in place of the events that reach it. Each also has its key's fields, and `meta`. */
export interface Results {
  values: ValuesDefinition;
  otherFields: readonly string[];
  /** They may have any field. */
  isOpen: boolean;
}

/** What moves the bounds of periods. */
export interface Bounds {
  align?: Alignment | undefined;
  offset?: Duration | undefined;
  /** The field that gives each group periods of its own. */
  anchor?: string | undefined;
}

/** All that code outside an operator may know of what it does. */
export interface Traits {
  /** Events that differ in these never meet in it. Their order means nothing. */
  keyFields: readonly string[];
  /** The fields that it gives a value, in order, and those that it takes away. */
  sets: readonly string[];
  removes: readonly string[];
  /** It may drop or reject an event for what that holds, so only some of a group's results may pass it. */
  selects: boolean;
  /** It drops events without a trace. */
  filters: boolean;
  /** The field whose list it gives an event for each item of. Those may have any field. */
  splits: string | undefined;
  /** Whether an event passes depends on those before it. So those that do set out anew, and no replay can go past it. */
  comparesEvents: boolean;
  holdsSessions: boolean;
  results: Results | undefined;
  /** What the times that leave it are aligned to. */
  period: string | undefined;
  /** Set if those periods slide. */
  every: string | undefined;
  bounds: Bounds;
  /** Its sessions close at the end of the request or buffer that brought their events. */
  closesWithBatch: boolean;
  /** Nothing but event times decides which events share a session, and its sessions hold only totals. */
  closesByTime: boolean;
  /** Each of its sessions leaves as a batch of its own. */
  releasesBatches: boolean;
  /** The reference table that it reads: the columns that it matches on, and those that it takes. */
  table: { name: string; by: readonly string[]; fields: readonly string[] } | undefined;
  collection: string | undefined;
}

export const NO_TRAITS: Traits = {
  keyFields: [],
  sets: [],
  removes: [],
  selects: false,
  filters: false,
  splits: undefined,
  comparesEvents: false,
  holdsSessions: false,
  results: undefined,
  period: undefined,
  every: undefined,
  bounds: {},
  closesWithBatch: false,
  closesByTime: false,
  releasesBatches: false,
  table: undefined,
  collection: undefined,
};

/** One kind of function: its settings, its traits and its form. Its operator is in `engine/operators`. */
export interface Kind<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** `isLast`: no function follows it in its stream. */
  traits(settings: z.output<Schema>, isLast: boolean): Partial<Traits>;
  /** Its settings once the fields that it reads have new names. Only one with no state needs it. */
  withInputsRenamed?(settings: z.output<Schema>, renames: ReadonlyMap<string, string>): z.output<Schema>;
  /** It runs the user's code, so only an Admin may add or change it. */
  adminOnly?: boolean;
  label: string;
  /** One of Grafana's. */
  icon: string;
  about: string;
  /** What becomes of its events, as far as that is shown even at zero. */
  fates: ReadonlyArray<'passed' | 'filtered' | 'duplicate' | 'rejected' | 'open' | 'released'>;
  form: readonly SectionSpec[];
  /** The settings of a new one, which may depend on the function before it. */
  fresh?(previous: Traits | undefined): unknown;
  summary(settings: z.output<Schema>): string;
}

/** Infers the type of the settings from the schema. */
export function kind<Schema extends z.ZodType>(described: Kind<Schema>): Kind<Schema> {
  return described;
}
