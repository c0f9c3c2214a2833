import { METRIC_NAMES, type MetricName } from '../../model/query/metrics';
import type { Reading, Sample, SampleHistory } from '../../query/metrics/sample';
import { decode } from '../../store/encoding';
import type { BlockHead, BlockQuery, LedgerId, Store } from '../../store/store';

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

function loadReadings([metrics, readings]: SavedReadings, wanted: readonly MetricName[]): Reading[] {
  const places = wanted.map((metric) => [metric, metrics.indexOf(metric)] as const).filter(([, at]) => at >= 0);
  return readings.map(([stream, name, connector, saved]) => ({
    ...(stream === null ? {} : { stream }),
    ...(name === null ? {} : { function: name }),
    ...(connector === null ? {} : { connector }),
    values: Object.fromEntries(
      places.filter(([, at]) => saved[at] !== false).map(([metric, at]) => [metric, saved[at]])
    ),
  }));
}

function only({ last }: BlockHead): BlockQuery {
  return { after: last - 1, before: last + 1 };
}

/** A ledger with one sample in each block. */
export class StoredSamples implements SampleHistory {
  constructor(
    private readonly store: Store,
    private readonly ledger: LedgerId,
    readonly intervalMs: number,
    private readonly shown = (readings: Reading[]): Reading[] => readings
  ) {}

  async *within(fromMs: number, toMs: number, stepMs: number, metrics: readonly MetricName[]): AsyncGenerator<Sample> {
    if (stepMs === 0) {
      yield* this.read({ fromMs, toMs }, metrics);
      return;
    }
    let pending: BlockHead | undefined;
    for await (const head of this.store.heads(this.ledger, { fromMs, toMs })) {
      if (pending && Math.floor(pending.fromMs / stepMs) !== Math.floor(head.fromMs / stepMs)) {
        yield* this.read(only(pending), metrics);
      }
      pending = head;
    }
    if (pending) {
      yield* this.read(only(pending), metrics);
    }
  }

  async before(timeMs: number, nowMs: number): Promise<Sample | undefined> {
    for await (const head of this.store.heads(this.ledger, { toMs: timeMs - 1, newestFirst: true })) {
      for await (const sample of this.read(only(head), METRIC_NAMES)) {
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

  private async *read(query: BlockQuery, metrics: readonly MetricName[]): AsyncGenerator<Sample> {
    for await (const { fromMs, content } of this.store.blocks(this.ledger, query)) {
      yield { atMs: fromMs, readings: this.shown(loadReadings(decode(content), metrics)) };
    }
  }
}
