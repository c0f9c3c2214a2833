import { METRIC_NAMES, type MetricName } from '../../model/query/metrics';
import type { Reading, Sample, SampleHistory } from '../../query/metrics/sample';
import { decode } from '../../store/encoding';
import type { BlockHead, LedgerId, Store } from '../../store/store';

/** `false` stands for a metric that the subject does not have. */
type SavedReading = [
  stream: string | null,
  functionName: string | null,
  connector: string | null,
  values: Array<number | null | false>,
];
type SavedReadings = [metrics: MetricName[], readings: SavedReading[]];

/** The names are saved once for all readings, so that metrics can be added without a change of format. */
export function saveReadings(readings: readonly Reading[]): SavedReadings {
  const metrics = METRIC_NAMES.filter((metric) => readings.some(({ values }) => metric in values));
  const save = ({ stream, function: name, connector, values }: Reading): SavedReading => [
    stream ?? null,
    name ?? null,
    connector ?? null,
    metrics.map((metric) => (values[metric] === undefined ? false : values[metric])),
  ];
  return [metrics, readings.map(save)];
}

function loadReadings([metrics, readings]: SavedReadings): Reading[] {
  return readings.map(([stream, name, connector, saved]) => ({
    ...(stream === null ? {} : { stream }),
    ...(name === null ? {} : { function: name }),
    ...(connector === null ? {} : { connector }),
    values: Object.fromEntries(saved.flatMap((value, index) => (value === false ? [] : [[metrics[index], value]]))),
  }));
}

/** A ledger with one sample in each block. Only the samples that a query will show are read. */
export class StoredSamples implements SampleHistory {
  constructor(
    private readonly store: Store,
    private readonly ledger: LedgerId,
    readonly intervalMs: number,
    private readonly shown = (readings: Reading[]): Reading[] => readings
  ) {}

  async *within(fromMs: number, toMs: number, stepMs: number): AsyncGenerator<Sample> {
    let pending: BlockHead | undefined;
    for await (const head of this.store.heads(this.ledger, { fromMs, toMs })) {
      if (pending && Math.floor(pending.fromMs / stepMs) !== Math.floor(head.fromMs / stepMs)) {
        yield* this.read(pending);
      }
      pending = head;
    }
    if (pending) {
      yield* this.read(pending);
    }
  }

  async before(timeMs: number, nowMs: number): Promise<Sample | undefined> {
    for await (const head of this.store.heads(this.ledger, { toMs: timeMs - 1, newestFirst: true })) {
      for await (const sample of this.read(head)) {
        return sample;
      }
    }
    for await (const oldest of this.store.heads(this.ledger)) {
      return oldest.last === 1 ? this.emptyBefore(oldest.fromMs) : undefined;
    }
    return this.emptyBefore(nowMs);
  }

  /** Had the subject existed an interval before its first sample, it would have an earlier one. */
  private emptyBefore(firstMs: number): Sample {
    return { atMs: firstMs - this.intervalMs, readings: [] };
  }

  /** Nothing, if the sample has just expired. */
  private async *read({ last }: BlockHead): AsyncGenerator<Sample> {
    for await (const { fromMs, content } of this.store.blocks(this.ledger, { after: last - 1, before: last + 1 })) {
      yield { atMs: fromMs, readings: this.shown(loadReadings(decode(content))) };
    }
  }
}
