import { deflateRawSync, inflateRawSync } from 'node:zlib';

import { decode, encode } from '../../store/encoding';
import type { Level } from '../../topology/plan/level';
import type { Sample, SampledNode } from '../../topology/read/sample';

type Packed = [intervalMs: number, kpis: readonly string[], ids: string[], values: number[], nodes: Buffer];

/** One level's sample, as it is stored. Names and paths take the most room and are rarely read, so they are deflated. */
export class HistoryBlock {
  /** How long after it the next sample was due. */
  readonly intervalMs: number;
  readonly kpis: readonly string[];
  readonly ids: readonly string[];
  private readonly values: readonly number[];
  private readonly deflated: Buffer;
  private inflated: SampledNode[] | undefined;

  constructor(content: Buffer) {
    [this.intervalMs, this.kpis, this.ids, this.values, this.deflated] = decode<Packed>(content);
  }

  static encode({ kpis, nodes, values }: Sample, intervalMs: number): Buffer {
    const packed: Packed = [intervalMs, kpis, nodes.map(({ id }) => id), values, deflateRawSync(JSON.stringify(nodes))];
    return encode(packed);
  }

  get nodes(): SampledNode[] {
    return (this.inflated ??= JSON.parse(inflateRawSync(this.deflated).toString()) as SampledNode[]);
  }

  sampleOf({ id }: Level): Sample {
    return { level: id, kpis: this.kpis, nodes: this.nodes, values: [...this.values] };
  }

  hasValuesOf(kpi: string): boolean {
    return this.ids.some((_, index) => this.value(index, kpi) !== null);
  }

  value(index: number, kpi: string): number | null {
    const at = this.kpis.indexOf(kpi);
    const value = at < 0 ? NaN : (this.values[index * this.kpis.length + at] ?? NaN);
    return Number.isFinite(value) ? value : null;
  }
}
