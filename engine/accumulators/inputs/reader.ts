import type { Batch } from '../../batch/batch';
import type { Faults } from '../../batch/faults';
import type { Fields } from '../../values/value';

import type { FieldSource } from './field-source';
import type { Where } from './where';

/** What a value reads of an event. */
export interface InputSource {
  readonly field: FieldSource;
  readonly weight: FieldSource | undefined;
  readonly where: Where;
  /** The bits of a counter that overflows. */
  readonly wrap: number | undefined;
}

/** What the rows of a batch add to one value. */
interface SelectedInput<Values> {
  /** The rows that add something. */
  readonly rows: Int32Array;
  readonly values: Values;
}

/** Turns events into what an operation takes. It changes no state. */
export interface InputReader<Operand, Values> {
  /** Undefined if the event adds nothing. Throws a Rejection. */
  readEvent(event: Fields): Operand | undefined;
  /** The same for a batch. The next call overwrites the result. */
  read(batch: Batch, faults: Faults): SelectedInput<Values>;
}
