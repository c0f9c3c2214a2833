import { firstRows } from '../../batch/batch';
import { ObjectEvents } from '../../batch/events';
import { Times } from '../../batch/times';
import { bytesOfStates } from '../../results/joining';
import type { StreamResult } from '../../results/result';
import type { Fields } from '../../values/value';

import type { Results } from './fold';

const BATCH_ROWS = 256;
const BATCH_BYTES = 1024 * 1024;

/** Hands on results that come one by one when there are enough of them, or when their states take much. */
export class Batcher {
  private results: StreamResult[] = [];
  private bytes = 0;

  constructor(private readonly take: (results: Results) => void) {}

  add(result: StreamResult): void {
    this.bytes += result.part ? bytesOfStates(result.part.states) : 0;
    if (this.results.push(result) >= BATCH_ROWS || this.bytes >= BATCH_BYTES) {
      this.flush();
    }
  }

  flush(): void {
    const { results } = this;
    [this.results, this.bytes] = [[], 0];
    if (results.length > 0) {
      const times = new Times(results.length);
      results.forEach(({ time }, row) => times.set(row, time));
      const events = new ObjectEvents(results.map(({ data }) => data));
      this.take({
        events,
        rows: firstRows(results.length),
        times,
        recipeOf: (row) => results[row]?.part?.recipe,
        endOf: (row) => results[row]?.part && ((results[row].data.meta as Fields).end as string | undefined),
        keyOf: (row) => results[row]?.part?.key,
        statesOf: (row) => results[row]?.part?.states ?? null,
      });
    }
  }
}
