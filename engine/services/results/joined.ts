import type { NeedsStates } from '../../query/view';
import { checkRoom } from '../../results/allowance';
import type { ResultBlock } from '../../results/block/block';
import { Joining } from '../../results/joining';
import type { StreamResult } from '../../results/result';

import type { StoredResults } from './results';

/** What the wholes that are put together at once may take, unless one alone takes more. */
const ROUND_BYTES = 6 * 1024 * 1024;

/** Results that lie this close are fetched by one query. */
const NEAR = 16;

/**
 * Reads wholes by the numbers of their parts, and gives them in the same order, some at a time. Each gives one result;
 * several if its parts are not alike; and none if retention has dropped it meanwhile.
 */
export async function* joined(
  stored: StoredResults,
  wholes: ReadonlyArray<readonly number[]>,
  needsStates?: NeedsStates
): AsyncGenerator<StreamResult[][]> {
  const { memory, pacer } = stored.context;
  for (let from = 0, size = wholes.length; from < wholes.length;) {
    const round = new Round(stored, wholes.slice(from, from + size), needsStates);
    try {
      await round.gather();
      const results: StreamResult[][] = [];
      await pacer.each(round.joinings.splice(0), (joining) => results.push(joining?.results() ?? []));
      from += results.length;
      size = Math.ceil((results.length * ROUND_BYTES * 0.8) / Math.max(1, round.bytes));
      yield results;
    } finally {
      memory.give(round.bytes);
    }
  }
}

/** Reads the parts of some wholes in the order of their blocks. If they take too much, it leaves the last wholes out. */
class Round {
  readonly joinings: Array<Joining | undefined>;
  bytes = 0;
  private readonly wanted: Array<{ number: number; place: number }> = [];
  private next = 0;

  constructor(
    private readonly stored: StoredResults,
    private readonly wholes: ReadonlyArray<readonly number[]>,
    private readonly needsStates: NeedsStates | undefined
  ) {
    this.joinings = wholes.map(() => undefined);
    wholes.forEach((parts, place) => parts.forEach((number) => this.wanted.push({ number, place })));
    this.wanted.sort((one, other) => one.number - other.number);
  }

  async gather(): Promise<void> {
    const { stored } = this;
    const { cache, org } = stored.context;
    for (let number = this.nextNumber(); number < Infinity; number = this.nextNumber()) {
      const cached = cache.block(stored.stream, number);
      if (cached) {
        await this.takeFrom(cached);
        continue;
      }
      const last = this.endOfRun();
      for await (const block of stored.blocks({ after: number - 1, before: last + 1 })) {
        await this.takeFrom(block);
        cache.keepBlock(org, stored.stream, block);
        if (this.nextNumber() > block.last + NEAR) {
          break;
        }
      }
      // Retention has dropped it.
      this.next += Number(this.nextNumber() === number);
    }
  }

  private nextNumber(): number {
    while ((this.wanted[this.next]?.place ?? -1) >= this.joinings.length) {
      this.next++;
    }
    return this.wanted[this.next]?.number ?? Infinity;
  }

  private endOfRun(): number {
    let last = this.nextNumber();
    for (let at = this.next; (this.wanted[at]?.number ?? Infinity) <= last + NEAR; at++) {
      last = this.wanted[at]?.number as number;
    }
    return last;
  }

  private async takeFrom(block: ResultBlock): Promise<void> {
    const { pacer } = this.stored.context;
    for (let number = this.nextNumber(); number <= block.last; number = this.nextNumber()) {
      const { place } = this.wanted[this.next++] as { place: number };
      if (number >= block.first && block.isKept(number - block.first)) {
        this.add(place, block, number - block.first);
      }
      if (pacer.step()) {
        await pacer.pauseIfDue();
      }
    }
  }

  private add(place: number, block: ResultBlock, row: number): void {
    const joining = (this.joinings[place] ??= new Joining());
    const needsStates = this.wholes[place]?.length !== 1 || this.needsStates?.(block, row);
    const before = joining.bytes;
    checkRoom(this.stored.context.memory, (needsStates && block.parts?.decodingBytes()) || 0);
    joining.add(needsStates ? block.result(row) : block.shown(row));
    this.count(joining.bytes - before);
    while (this.bytes > ROUND_BYTES && this.joinings.length > 1) {
      this.count(-(this.joinings.pop()?.bytes ?? 0));
    }
  }

  private count(bytes: number): void {
    const { memory } = this.stored.context;
    if (bytes > 0) {
      memory.take(bytes);
    } else {
      memory.give(-bytes);
    }
    this.bytes += bytes;
  }
}
