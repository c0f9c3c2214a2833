import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { type Cluster, persistently } from './cluster';

const BATCH_EVENTS = 200;
const BATCH_GAP_MS = 100;
/** A paused engine never answers, so a producer gives up on it and sends the same request to another. */
const ANSWER_MS = 3000;

export const LIVE = `name: live
streams:
  - name: readings
    time: { field: at, grace: 1s, maxWait: 1s }
    keepEvents: 1d
    functions:
      - name: once
        deduplicate: { by: id }
      - name: by-meter
        aggregate:
          groupBy: [site, meter]
          period: 2s
          values:
            readings: { op: count }
            energy: { op: sum, field: kwh }
            peak: { op: max, field: kwh }
      - name: by-site
        aggregate:
          groupBy: site
          period: 10s
          values:
            readings: { op: sum, field: readings }
            energy: { op: sum, field: energy }
            peak: { op: max, field: peak }
            meters: { op: distinct, field: meter }
            inputs: { op: count }
            busiest: { op: max, field: energy }
`;

/** Sends readings to the engines in turn, as a careful producer would, until it is stopped. Some are repeats, some late. */
export class Load {
  /** Every event that has been acknowledged. */
  readonly events: object[] = [];
  private isStopping = false;
  private context = 0;
  private readonly running = this.run();

  constructor(private readonly cluster: Cluster) {}

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.running;
  }

  private async run(): Promise<void> {
    for (await sleep(0); !this.isStopping; await sleep(BATCH_GAP_MS)) {
      const json = Array.from({ length: BATCH_EVENTS }, (_, offset) => this.eventAt(this.events.length + offset));
      const headers = { 'idempotency-key': randomUUID() };
      const answer = await persistently(() => {
        const { engines } = this.cluster;
        const { client } = engines[this.context++ % engines.length];
        return client.call('POST', '/v1/solutions/live/streams/readings/events', {
          json,
          headers,
          timeoutMs: ANSWER_MS,
        });
      });
      expect(answer).toMatchObject({ accepted: BATCH_EVENTS, rejected: 0 });
      this.events.push(...json);
    }
  }

  private eventAt(number: number): object {
    const meter = (number * 7919) % 97;
    const at = new Date(Date.now() - (number % 101 === 0 ? 15_000 : 0)).toISOString();
    const fresh = { id: number, at, site: meter % 11, meter, kwh: ((number * 31) % 1000) / 100 };
    return (number % 50 === 49 && this.events[number - 3 * BATCH_EVENTS]) || fresh;
  }
}
