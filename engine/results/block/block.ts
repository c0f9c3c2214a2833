import type { Column } from '../../batch/column';
import type { Events } from '../../batch/events';
import { Times } from '../../batch/times';
import { eventsFromLines } from '../../decode/json/kept';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { RenamedValues } from '../renamed-values';
import { LoadedResult } from '../storage';

import { type BlockContent, LINE_FEED, bytesOf, lengthOf, listOf } from './layout';
import { BlockParts } from './parts';
import { type Replacements, loadReplacements } from './replacements';

/** Some rows of a block, ascending. */
export interface ResultRows {
  block: ResultBlock;
  rows: Int32Array;
}

/** Stored results under the names that their values have today. Each section is decoded when it is first needed. */
export class ResultBlock implements Events {
  readonly length: number;
  readonly tag: string | null;
  readonly releasedMs: number | null;
  readonly times: Times;
  /** Undefined if no result is a part of a whole. */
  readonly parts: BlockParts | undefined;
  /** Whether `lines` has today's names. */
  readonly isCurrent: boolean;
  private readonly columns = new Map<string, Column>();
  private parsed: { row: number; data: Fields } | undefined;
  private bytes: Buffer | undefined;
  private starts: Int32Array | undefined;
  private replacing: Replacements | undefined;
  private kept: Set<number> | undefined;

  /** Results are numbered from 1, in release order, and `first` is the number of row 0. `atMs` is a steady time. */
  constructor(
    private readonly content: BlockContent,
    readonly first: number,
    readonly atMs: number,
    private readonly renamed = RenamedValues.NONE
  ) {
    const steps = listOf<number>(content.steps);
    this.length = steps.length;
    this.tag = content.tag;
    this.releasedMs = content.releasedMs;
    this.times = new Times(steps.length);
    for (let row = 0, ms = 0; row < steps.length; row++) {
      this.times.ms[row] = ms += steps[row] as number;
    }
    this.times.nanos.set(content.nanos ? listOf<number>(content.nanos) : []);
    this.parts = content.parts ? new BlockParts(content.parts, this.times, renamed) : undefined;
    this.isCurrent = renamed.isEmpty || (this.parts?.areCurrent ?? false);
  }

  get last(): number {
    return this.first + this.length - 1;
  }

  /** It spares a search of the JSON. */
  get mayHavePartial(): boolean {
    return this.content.mayHavePartial === true;
  }

  get replacements(): Replacements | undefined {
    const { replacements } = this.content;
    return (this.replacing ??= replacements ? loadReplacements(replacements) : undefined);
  }

  /** How many rows retention has left. */
  get keptCount(): number {
    return this.keptRows?.size ?? this.length;
  }

  private get keptRows(): Set<number> | undefined {
    const { kept } = this.content;
    return (this.kept ??= kept ? new Set(listOf<number>(kept)) : undefined);
  }

  /** The length of `lines`, without decoding them. */
  get jsonBytes(): number {
    return lengthOf(this.content.lines);
  }

  /** The JSON as it was stored, each with a line feed. */
  get lines(): Buffer {
    return (this.bytes ??= bytesOf(this.content.lines));
  }

  /** Nothing may be read of a row that retention has dropped. */
  isKept(row: number): boolean {
    return this.keptRows?.has(row) ?? true;
  }

  /** Where a row begins in `lines`. The row after the last begins at their end. */
  startOf(row: number): number {
    if (!this.starts) {
      const { lines } = this;
      this.starts = new Int32Array(this.length + 1);
      for (let next = 1, start = 0; next <= this.length; next++) {
        this.starts[next] = start = lines.indexOf(LINE_FEED, start) + 1;
      }
    }
    return this.starts[row] as number;
  }

  /** Finds these fields in one pass over the JSON, or in none if the keys and states have them. */
  decode(fields: readonly string[]): void {
    const { columns, parts } = this;
    const inJson = fields.filter((field) => {
      const column = columns.get(field) ?? parts?.column(field);
      return !(column && columns.set(field, column));
    });
    if (inJson.length > 0) {
      const events = eventsFromLines(this.currentLines(), this.length, inJson);
      inJson.forEach((field) => columns.set(field, events.column(field)));
    }
  }

  column(field: string): Column {
    if (!this.columns.has(field)) {
      this.decode([field]);
    }
    return this.columns.get(field) as Column;
  }

  data(row: number): Fields {
    if (this.parsed?.row !== row) {
      this.parsed = { row, data: this.renamed.apply(parseJson(this.storedJson(row)) as Fields) };
    }
    return this.parsed.data;
  }

  json(row: number): string {
    const json = this.storedJson(row);
    if (this.isCurrent) {
      return json;
    }
    const stored = parseJson(json) as Fields;
    const data = this.renamed.apply(stored);
    return data === stored ? json : stringifyJson(data);
  }

  /** Without its states. It holds on to nothing of the block. */
  shown(row: number): LoadedResult {
    return new LoadedResult(this.json(row), this.times.get(row), undefined);
  }

  /** With all its states. It holds on to nothing of the block. */
  result(row: number): LoadedResult {
    return new LoadedResult(this.json(row), this.times.get(row), this.parts?.part(row));
  }

  private currentLines(): Uint8Array {
    return this.isCurrent
      ? this.lines
      : Buffer.from(Array.from({ length: this.length }, (_, row) => this.json(row)).join('\n'));
  }

  private storedJson(row: number): string {
    return this.lines.toString('utf8', this.startOf(row), this.startOf(row + 1) - 1);
  }
}
