import { type Batch, withRows } from '../../batch/batch';
import { type Column, Kind } from '../../batch/column';
import { Faults, splitAt } from '../../batch/faults';
import { type FieldChange, Overlay } from '../../batch/overlay';
import { takeColumn, withScratch } from '../../batch/scratch';
import { stepAppender } from '../../results/recipe';
import type { Part } from '../../results/result';
import { asRejection } from '../../values/errors';
import { changedBatch, protectMeta } from '../changed-batch';
import type { Output, PlainFunction, Setup } from '../operator';

import { compileMap, lengthOf, type MapDefinition, type Mapping, MAX_MAPPED_LENGTH, SMALL_VALUE_LENGTH } from './map';

/** A row whose new values are longer than this together is mapped alone, so that a batch cannot fill the memory. */
const MAX_HELD_LENGTH = 16_384;

/** `lengthOf` an event is at most this many times the length of its JSON. */
const LENGTH_PER_CHARACTER = 4;

/** A batch is mapped by the column. A row that fails, or that may be too long, is left out of that and taken alone. */
export class MapFunction implements PlainFunction {
  readonly reads: readonly string[];
  readonly sets: readonly string[];
  private readonly mapping: Mapping;
  private readonly changePart: (part: Part) => Part;

  constructor(definition: MapDefinition, setup: Setup) {
    this.mapping = compileMap(definition, setup.isMissing);
    this.reads = this.mapping.reads;
    this.sets = this.mapping.sets;
    protectMeta(this.sets, setup);
    const withStep = stepAppender({ map: definition, missing: setup.stream.missing });
    this.changePart = (part) => ({ ...part, recipe: withStep(part.recipe) });
  }

  process(batch: Batch, out: Output): void {
    withScratch(batch.rows, () => {
      const faults = new Faults();
      const changes: FieldChange[] = [];
      const mapped = this.fillColumns(batch, changes, faults);
      const pass = (run: Batch): void => out.pass(changedBatch(run, changes, this.changePart));
      if (mapped.length === batch.rows.length) {
        return pass(batch);
      }
      let next = 0;
      const isLeftOut = (row: number): true | undefined => (mapped[next] === row ? void next++ : true);
      splitAt(batch, isLeftOut, pass, (row) => {
        const reason = faults.reasonFor(row) ?? this.fillAlone(batch, row, changes);
        if (reason !== undefined) {
          return out.reject(batch, row, reason);
        }
        pass(withRows(batch, Int32Array.of(row)));
        changes.forEach(({ column }) => column?.boxes.fill(null, row, row + 1));
      });
    });
  }

  /** Returns the rows for which they are complete. */
  private fillColumns(batch: Batch, changes: FieldChange[], faults: Faults): Int32Array {
    const { events } = batch;
    let { rows } = batch;
    const lengths = new Map<number, number>();
    for (const { field, expression } of this.mapping.assignments) {
      const column = expression && takeColumn();
      if (expression && column) {
        const before = changes.length === 0 ? events : new Overlay(events, rows, changes, changes.length);
        const isComplete = expression.fill({ events: before, rows }, column, faults);
        if (leaveOutLong(batch, rows, column, lengths) || !isComplete) {
          rows = rows.filter((row) => column.kinds[row] !== Kind.absent);
        }
      }
      changes.push({ field, column });
    }
    return rows;
  }

  /** Returns why it is rejected, if it is. */
  private fillAlone({ events }: Batch, row: number, changes: readonly FieldChange[]): string | undefined {
    try {
      this.mapping.apply(events.data(row), (value, index) => changes[index]?.column?.set(row, value));
      return undefined;
    } catch (error) {
      changes.forEach(({ column }) => column?.boxes.fill(null, row, row + 1));
      return asRejection(error).message;
    }
  }
}

/** Adds large values to the rows' `lengths`, and makes a row absent if it may pass a limit. Returns whether any was. */
function leaveOutLong({ events }: Batch, rows: Int32Array, column: Column, lengths: Map<number, number>): boolean {
  const { kinds, spans, boxes } = column;
  let isAny = false;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at] as number;
    const kind = kinds[row] as Kind;
    if (kind < Kind.text) {
      continue;
    }
    const added =
      kind === Kind.text ? (spans[2 * row + 1] as number) - (spans[2 * row] as number) : lengthOf(boxes[row] ?? null);
    if (added > SMALL_VALUE_LENGTH) {
      const length = (lengths.get(row) ?? 0) + added;
      lengths.set(row, length);
      if (length > MAX_HELD_LENGTH || LENGTH_PER_CHARACTER * events.json(row).length + length > MAX_MAPPED_LENGTH) {
        kinds[row] = Kind.absent;
        isAny = true;
      }
    }
  }
  return isAny;
}
