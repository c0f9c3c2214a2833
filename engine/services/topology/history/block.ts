import { deflateRawSync, inflateRawSync } from 'node:zlib';

import { decode, encode } from '../../../store/encoding';
import type { Sample, SampledNode } from '../../../topology/read/sample';
import type { Sliced } from '../../../topology/sliced';

import { addEarlier, emptySummary, reduced, setToSample, type Summary, SUMMARY_WIDTH } from './summary';

/** Summaries are deflated so many at a time, so that a read of one node inflates little else. */
const NODES_PER_CHUNK = 64;

/** A sample has `values`, and a step `chunks`. */
type Packed = [
  intervalMs: number,
  kpis: readonly string[],
  ids: string[],
  values: number[],
  nodes: Buffer,
  chunks?: Buffer[],
];

/** What the samples of a step say. */
export interface Step {
  kpis: readonly string[];
  nodes: SampledNode[];
  summaries: Summary[];
}

/** One level's sample or step, as it is stored. Names and paths take much room and are rarely read, so they are deflated. */
export class HistoryBlock {
  /** How long after each of its samples the next was due. */
  readonly intervalMs: number;
  readonly kpis: readonly string[];
  readonly ids: readonly string[];
  private readonly values: readonly number[];
  private readonly deflated: Buffer;
  private readonly chunks: readonly Buffer[] | undefined;
  private inflated: SampledNode[] | undefined;
  private lent: Summary;
  private lentChunk = -1;

  constructor(content: Buffer) {
    [this.intervalMs, this.kpis, this.ids, this.values, this.deflated, this.chunks] = decode<Packed>(content);
    this.lent = emptySummary(this.kpis.length);
  }

  static ofSample({ kpis, nodes, values }: Omit<Sample, 'level'>, intervalMs: number): Buffer {
    return encode(pack(intervalMs, kpis, nodes, values));
  }

  static *ofStep({ kpis, nodes, summaries }: Step, intervalMs: number): Sliced<Buffer> {
    const chunks: Buffer[] = [];
    for (let start = 0; start < summaries.length; start += NODES_PER_CHUNK) {
      const some = summaries.slice(start, start + NODES_PER_CHUNK);
      chunks.push(deflateRawSync(Buffer.concat(some.map(({ buffer }) => Buffer.from(buffer)))));
      yield some.length * kpis.length;
    }
    return encode([...pack(intervalMs, kpis, nodes, []), chunks]);
  }

  get nodes(): SampledNode[] {
    return (this.inflated ??= JSON.parse(inflateRawSync(this.deflated).toString()) as SampledNode[]);
  }

  /** Where its summaries have these KPIs; -1 for one that they lack. */
  placesOf(kpis: readonly string[]): number[] {
    return kpis.map((id) => this.kpis.indexOf(id));
  }

  /** It holds only until the next call. */
  summaryOf(node: number): Summary {
    const { chunks, kpis } = this;
    if (!chunks) {
      return setToSample(this.lent, this.values, node * kpis.length);
    }
    const chunk = Math.floor(node / NODES_PER_CHUNK);
    if (chunk !== this.lentChunk) {
      // A copy, since the doubles must be aligned.
      this.lent = new Float64Array(new Uint8Array(inflateRawSync(chunks[chunk] as Buffer)).buffer);
      this.lentChunk = chunk;
    }
    const width = kpis.length * SUMMARY_WIDTH;
    const start = (node % NODES_PER_CHUNK) * width;
    return this.lent.subarray(start, start + width);
  }

  /** In how many of its samples the node with the most has a number for this KPI. */
  samplesWith(kpi: string): number {
    const place = this.kpis.indexOf(kpi);
    const countOf = (node: number): number => (place < 0 ? 0 : (reduced(this.summaryOf(node), place, 'count') ?? 0));
    return this.ids.reduce((most, _, node) => Math.max(most, countOf(node)), 0);
  }

  /** The same with only some of its KPIs, and with other names for its nodes. */
  *rewritten(kpis: readonly string[], nodes: SampledNode[]): Sliced<Buffer> {
    const places = this.placesOf(kpis);
    yield nodes.length * kpis.length;
    if (!this.chunks) {
      const values = nodes.flatMap((_, node) => places.map((at) => this.values[node * this.kpis.length + at] ?? NaN));
      return HistoryBlock.ofSample({ kpis, nodes, values }, this.intervalMs);
    }
    const summaries = nodes.map(() => emptySummary(kpis.length));
    summaries.forEach((summary, node) => addEarlier(summary, this.summaryOf(node), places));
    return yield* HistoryBlock.ofStep({ kpis, nodes, summaries }, this.intervalMs);
  }
}

function pack(intervalMs: number, kpis: readonly string[], nodes: readonly SampledNode[], values: number[]): Packed {
  return [intervalMs, kpis, nodes.map(({ id }) => id), values, deflateRawSync(JSON.stringify(nodes))];
}
