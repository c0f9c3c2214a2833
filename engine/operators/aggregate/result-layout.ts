import { JsonWriter } from '../../batch/json-writer';
import type { ReleaseReason } from '../../model/api/results';
import type { Period } from '../../periods/period-finder';
import { keyEndOf } from '../../results/result-key';
import type { SessionSource } from '../../sessions/meta';
import { formatInstant } from '../../time/instant';
import { type MarksEnd, earlyNanos } from '../../time/marks';
import { setField } from '../../values/fields';
import type { Fields, Value } from '../../values/value';

import { Fact, type ReleasedRows } from './released-rows';

export const META = -1;

const LINE_FEED = 0x0a;
const CLOSE = 0x7d;

const START = Buffer.from(',"start":"');
const END = Buffer.from('","end":"');
const FIRST = Buffer.from('","firstEventAt":"');
const LAST = Buffer.from('","lastEventAt":"');
const ON_TIME = Buffer.from('"}');
const LATE = Buffer.from('","late":true}');
const NO_EVENTS = '","firstEventAt":null,"lastEventAt":null}';

/** A guess that saves growing the buffer. */
const META_BYTES = 360;
const CELL_BYTES = 30;

export interface Lines {
  readonly bytes: Buffer;
  readonly spans: Int32Array;
  /** Where each row's `meta` lies. */
  readonly metaSpans: Int32Array;
}

interface PeriodTexts {
  end: string;
  bounds: Buffer;
  /** The bounds and the rest of `meta`, for a period with no events. */
  filled: Buffer;
  keyEnd: Buffer;
}

const periodTexts = new WeakMap<Period, PeriodTexts>();

export function textsOf(period: Period): PeriodTexts {
  let texts = periodTexts.get(period);
  if (!texts) {
    const [start, end] = [formatInstant(period.interval.start), formatInstant(period.interval.end)];
    texts = {
      end,
      bounds: Buffer.from(`${START}${start}${END}${end}${FIRST}`),
      filled: Buffer.from(`${START}${start}${END}${end}${NO_EVENTS}`),
      keyEnd: Buffer.from(keyEndOf(period.startMs)),
    };
    periodTexts.set(period, texts);
  }
  return texts;
}

/** The fields of an aggregate's results. Its JSON has the same `meta` as `metaOf` gives. */
export class ResultLayout {
  /** How many cells a row has. */
  readonly width: number;
  /** In the order of an object's keys, each with the place of its cell, or META. */
  readonly fields: ReadonlyArray<{ name: string; cell: number; label: Buffer }>;
  private readonly afterIds = new Map<ReleaseReason, Buffer>();

  constructor(
    private readonly source: SessionSource,
    names: readonly string[]
  ) {
    const cells: Fields = {};
    names.forEach((name, cell) => setField(cells, name, cell));
    cells.meta = META;
    this.width = names.length;
    this.fields = Object.entries(cells).map(([name, cell], index) => ({
      name,
      cell: cell as number,
      label: Buffer.from(`${index === 0 ? '{' : ','}${JSON.stringify(name)}:`),
    }));
  }

  linesOf(rows: ReleasedRows): Lines {
    const { fields, width } = this;
    const { cells, length } = rows;
    const out = new JsonWriter();
    const spans = new Int32Array(2 * length);
    const metaSpans = new Int32Array(2 * length);
    const shared = new SharedPieces((reason) => this.afterId(reason), this.source.marksEnd);
    out.reserve(length * (META_BYTES + CELL_BYTES * width));
    for (let row = 0; row < length; row++) {
      spans[2 * row] = out.length;
      for (let index = 0; index < fields.length; index++) {
        const { cell, label } = fields[index] as (typeof fields)[number];
        out.copy(label);
        if (cell === META) {
          metaSpans[2 * row] = out.length;
          writeMeta(out, rows, row, shared.of(rows, row));
          metaSpans[2 * row + 1] = out.length;
        } else {
          out.value(cells[row * width + cell] as Value);
        }
      }
      out.byte(CLOSE);
      spans[2 * row + 1] = out.length;
      out.byte(LINE_FEED);
    }
    return { bytes: out.written, spans, metaSpans };
  }

  private afterId(reason: ReleaseReason): Buffer {
    const { source } = this;
    const fields = JSON.stringify({ revision: 1, stream: source.stream, function: source.function, reason }).slice(
      1,
      -1
    );
    const text = this.afterIds.get(reason) ?? Buffer.from(`",${fields},"count":`);
    this.afterIds.set(reason, text);
    return text;
  }
}

/** The pieces of `meta` that a row mostly shares with the one before. */
class SharedPieces {
  beforeId: Buffer = START;
  beforeKey: Buffer = START;
  keyEnd: Buffer | undefined;
  afterId: Buffer = START;
  bounds: Buffer | undefined;
  private idStart: string | undefined;
  private reason: ReleaseReason | undefined;
  private period: Period | undefined;

  constructor(
    private readonly afterIdOf: (reason: ReleaseReason) => Buffer,
    readonly marksEnd: MarksEnd
  ) {}

  of({ idStarts, reasons, periods }: ReleasedRows, row: number): this {
    if (idStarts[row] !== this.idStart) {
      this.idStart = idStarts[row];
      this.beforeId = Buffer.from(`{"id":${JSON.stringify(this.idStart).slice(0, -1)}`);
      this.beforeKey = Buffer.from(`","key":${JSON.stringify(this.idStart).slice(0, -1)}`);
    }
    if (reasons[row] !== this.reason) {
      this.afterId = this.afterIdOf((this.reason = reasons[row] as ReleaseReason));
    }
    if (periods.length > 0 && periods[row] !== this.period) {
      ({ bounds: this.bounds, keyEnd: this.keyEnd } = textsOf((this.period = periods[row] as Period)));
    }
    return this;
  }
}

function writeEventTime(out: JsonWriter, ms: number, heldNanos: number, { marksEnd }: SharedPieces): void {
  const nanos = heldNanos + earlyNanos(heldNanos, marksEnd);
  out.instant(nanos < 1e6 ? ms : ms + 1, nanos % 1e6);
}

function writeMeta(out: JsonWriter, rows: ReleasedRows, row: number, shared: SharedPieces): void {
  const firstMs = rows.fact(row, Fact.firstMs);
  const firstNanos = rows.fact(row, Fact.firstNanos);
  const lastMs = rows.fact(row, Fact.lastMs);
  const lastNanos = rows.fact(row, Fact.lastNanos);
  out.copy(shared.beforeId);
  out.number(rows.fact(row, Fact.id));
  if (rows.idEnds[row] !== '') {
    out.text(rows.idEnds[row] as string);
  }
  out.copy(shared.beforeKey);
  out.number(rows.fact(row, Fact.id));
  if (shared.keyEnd) {
    out.copy(shared.keyEnd);
  } else {
    out.text(keyEndOf(firstMs));
  }
  out.copy(shared.afterId);
  out.number(rows.fact(row, Fact.count));
  if (rows.fact(row, Fact.count) === 0) {
    return out.copy(textsOf(rows.periods[row] as Period).filled);
  }
  if (shared.bounds) {
    out.copy(shared.bounds);
  } else {
    out.copy(START);
    writeEventTime(out, firstMs, firstNanos, shared);
    out.copy(END);
    writeEventTime(out, lastMs, lastNanos, shared);
    out.copy(FIRST);
  }
  writeEventTime(out, firstMs, firstNanos, shared);
  out.copy(LAST);
  writeEventTime(out, lastMs, lastNanos, shared);
  out.copy(rows.fact(row, Fact.late) ? LATE : ON_TIME);
}
