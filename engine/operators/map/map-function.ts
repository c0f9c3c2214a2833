import { type Batch, batchesOf, itemAt } from '../../batch/batch';
import { type Column, Kind } from '../../batch/column';
import type { Events } from '../../batch/events';
import { Faults, splitAt } from '../../batch/faults';
import { type FieldChange, Overlay } from '../../batch/overlay';
import { hasScratchFor, takeColumn, withScratch } from '../../batch/scratch';
import { stepAppender } from '../../results/recipe';
import type { Part } from '../../results/result';
import { storedTimeSettings } from '../../time/time-values';
import { asRejection } from '../../values/errors';
import { lengthOf } from '../../values/length';
import { changedBatch, protectMeta } from '../changed-batch';
import type { Output, PlainFunction, Setup } from '../operator';

import { compileMap, type MapDefinition, type Mapping, MAX_MAPPED_LENGTH, SMALL_VALUE_LENGTH } from './map';

/** Once a batch's new texts are this long together, its other rows are mapped alone, so that it cannot fill the memory. */
const MAX_HELD_LENGTH = 2 ** 20;

/** `lengthOf` an event is at most this many times the length of its JSON. */
const LENGTH_PER_CHARACTER = 4;

/** A batch is mapped by the column. A row that fails, or that may be too long, is left out of that and taken alone. */
export class MapFunction implements PlainFunction {
  readonly reads: readonly string[];
  readonly sets: readonly string[];
  private readonly mapping: Mapping;
  private readonly changePart: (part: Part) => Part;

  constructor(definition: MapDefinition, setup: Setup) {
    this.mapping = compileMap(definition, setup);
    this.reads = this.mapping.reads;
    this.sets = this.mapping.sets;
    protectMeta(this.sets, setup);
    const withStep = stepAppender({
      map: definition,
      missing: setup.stream.missing,
      time: storedTimeSettings(setup.time),
    });
    this.changePart = (part) => ({ ...part, recipe: withStep(part.recipe) });
  }

  process(batch: Batch, out: Output): void {
    if (!hasScratchFor(this.sets.length)) {
      return batch.rows.forEach((row) => this.mapAlone(batch, row, out));
    }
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
        const reason = faults.reasonFor(row);
        return reason === undefined ? this.mapAlone(batch, row, out) : out.reject(batch, row, reason);
      });
    });
  }

  /** Returns the rows for which they are complete. */
  private fillColumns(batch: Batch, changes: FieldChange[], faults: Faults): Int32Array {
    const { events } = batch;
    let { rows } = batch;
    const lengths = new Lengths(events);
    for (const { field, expression } of this.mapping.assignments) {
      const column = expression && takeColumn();
      if (expression && column) {
        const before = changes.length === 0 ? events : new Overlay(events, rows, changes, changes.length);
        const isComplete = expression.fill({ events: before, rows }, column, faults);
        if (lengths.leaveOutLong(rows, column) || !isComplete) {
          rows = rows.filter((row) => column.kinds[row] !== Kind.absent);
        }
      }
      changes.push({ field, column });
    }
    return rows;
  }

  private mapAlone(batch: Batch, row: number, out: Output): void {
    const item = itemAt(batch, row);
    try {
      item.data = this.mapping.apply(item.data);
    } catch (error) {
      return out.reject(batch, row, asRejection(error).message);
    }
    item.part &&= this.changePart(item.part);
    for (const alone of batchesOf([item])) {
      out.pass(alone);
    }
  }
}

/** Counts the length of what a map adds to one batch. */
class Lengths {
  private held = 0;
  private largeByRow: Map<number, number> | undefined;

  constructor(private readonly events: Events) {}

  /** Makes a row absent if it may pass a limit. Returns whether any was. */
  leaveOutLong(rows: Int32Array, { kinds, spans, boxes }: Column): boolean {
    let isAny = false;
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const kind = kinds[row] as Kind;
      if (kind < Kind.text) {
        continue;
      }
      const isSpan = kind === Kind.text;
      const added = isSpan ? (spans[2 * row + 1] as number) - (spans[2 * row] as number) : lengthOf(boxes[row] ?? null);
      this.held += isSpan ? 0 : added;
      if (this.held > MAX_HELD_LENGTH || (added > SMALL_VALUE_LENGTH && this.mayBeTooLong(row, added))) {
        kinds[row] = Kind.absent;
        boxes[row] = null;
        isAny = true;
      }
    }
    return isAny;
  }

  private mayBeTooLong(row: number, added: number): boolean {
    const length = ((this.largeByRow ??= new Map()).get(row) ?? 0) + added;
    this.largeByRow.set(row, length);
    return LENGTH_PER_CHARACTER * this.events.json(row).length + length > MAX_MAPPED_LENGTH;
  }
}
