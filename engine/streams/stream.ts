import type { TimedBatch } from '../batch/batch';
import type { Faults } from '../batch/faults';
import type { Start } from '../batch/item';
import type { Times } from '../batch/times';
import type { StreamContext } from '../exchange/context';
import type { FunctionDefinition, FunctionKind } from '../model/definition/functions';
import type { StreamDefinition } from '../model/definition/stream';
import type { Built } from '../operators/kinds';
import type { Upstream } from '../operators/operator';
import type { Tally } from '../operators/tally';
import type { Outline, StepOutline } from '../plan/outline';
import type { Stage as PlannedStage } from '../plan/stages';
import type { Site } from '../results/notes';
import type { JournaledMap } from '../state/journaled-map';
import type { TimeReader } from '../time/reader';

import type { StreamRecord } from './stream-record';

export interface Step extends Omit<StepOutline, 'function'>, Built {
  readonly kind: FunctionKind;
  readonly definition: FunctionDefinition;
  readonly tally: Tally;
  readonly site: Site;
  /** What reaches it. */
  readonly upstream: Upstream;
}

/** A topology, as the streams that it reads see it. */
export interface Reader {
  /** Outlasts a rename. */
  readonly id: string;
  readonly name: string;
  /** Those that it reads of the stream's results. */
  readonly fields: readonly string[];
  /** A result that it rejects gets a fault. */
  take(results: TimedBatch, context: StreamContext, faults: Faults): void;
}

/** A stream's functions in order, and what it has counted. `flow.ts` passes events through it. */
export interface Stream extends Outline {
  readonly name: string;
  readonly definition: StreamDefinition;
  readonly steps: readonly Step[];
  readonly branches: this[];
  readonly readers: Reader[];
  readonly record: StreamRecord;
  /** How far its connectors have read and delivered. */
  readonly positions: JournaledMap<string>;
  /** What its results are like. */
  readonly output: Upstream;
  /** Undefined if it has no time field. */
  readonly readTime: TimeReader | undefined;
  readonly start: Start;
  readonly site: Site;
  /** This stream with other functions, by their ids, in the place of some. None of them has state. */
  withFunctions(from: number, to: number, functions: ReadonlyArray<readonly [string, FunctionDefinition]>): this;
  /** Where it reads the times of a batch into. Only one place in a stream does that. */
  timesFor(rows: number): Times;
  /** Tells the first aggregators from this function on that the events of a request, or of a buffer, have all come. */
  endBatch(from: number, context: StreamContext): void;
}

export type Stage = PlannedStage<Stream>;
