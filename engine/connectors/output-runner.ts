import { ownerFor } from '../core/solution/owners';
import { type OutputDefinition, type OutputKind, connectorKindOf } from '../model/definition/connectors';
import { OutputState } from '../runtime/output-state';
import type { Hosted } from '../runtime/hosted';
import { resultsLedger } from '../runtime/ledgers';
import { StoredResults } from '../runtime/results';
import type { Transaction } from '../runtime/transaction';

import type { Link, Output, Receiver } from './connector';
import { type Owed, batchesOf, deliveryOf } from './deliveries';
import { OUTPUTS } from './kinds';
import { Runner } from './runner';
import { Bell } from './waits';

const PAGE_RESULTS = 1000;
const PAGE_LENGTH = 2 * 1024 * 1024;

/** Follows a stream's stored results. It reads them beside the loop, so a slow receiver holds up nothing else. */
export class OutputRunner extends Runner<OutputDefinition> {
  protected lagIn(hosted: Hosted): number {
    const stream = hosted.solution.streams.get(this.place.stream);
    return stream
      ? hosted.ledgerEnd(resultsLedger(stream)) - new OutputState(stream, this.place.definition.name).cursor
      : 0;
  }

  protected async attempt(link: Link): Promise<void> {
    const { definition } = this.place;
    const kind = connectorKindOf<OutputKind>(definition);
    const cursor = await this.runtime.run((transaction) => this.startingPoint(transaction), { alone: true });
    const receiver = await (OUTPUTS[kind] as Output<unknown>)(definition[kind], link);
    const commits = new Bell();
    this.runtime.events.on('committed', commits.ring);
    try {
      await this.follow(receiver, cursor, commits, receiver.lost ?? link.signal);
    } finally {
      this.runtime.events.off('committed', commits.ring);
      await receiver.close();
    }
  }

  private async follow(receiver: Receiver, after: number, commits: Bell, signal: AbortSignal): Promise<void> {
    for (let cursor = after; ;) {
      const owed = await this.owedAfter(cursor);
      if (owed.length === 0) {
        this.succeed('running');
        await commits.wait(signal);
      }
      for (const batch of batchesOf(owed, receiver.batchSize)) {
        signal.throwIfAborted();
        await receiver.send(batch);
        cursor = (batch.at(-1) as Owed).number;
        await this.runtime.run((transaction) => this.moveTo(cursor, transaction));
        this.succeed('running');
      }
    }
  }

  /** The stored cursor. For a new output that asks for all results, some may have expired before it was added. */
  private async startingPoint(transaction: Transaction): Promise<number> {
    const { hosted, stream } = this.locate(transaction.state);
    const ledger = resultsLedger(stream);
    let expired = hosted.ledgerEnd(ledger);
    for await (const { last, count } of transaction.context.store.heads(hosted.ledger(ledger))) {
      expired = last - count;
      break;
    }
    const cursor = new OutputState(stream, this.place.definition.name).cursor;
    if (cursor < expired) {
      this.moveTo(expired, transaction);
    }
    return Math.max(cursor, expired);
  }

  private moveTo(cursor: number, transaction: Transaction): void {
    const { hosted, stream } = this.locate(transaction.state);
    transaction.touch(hosted);
    new OutputState(stream, this.place.definition.name).cursor = cursor;
  }

  /** Only the store is asked, since memory also knows of results whose commit may yet fail. */
  private async owedAfter(cursor: number): Promise<Owed[]> {
    const { hosted, stream } = this.locate(await this.runtime.state());
    const stored = new StoredResults(this.runtime.context.store, hosted, stream.name);
    const owed: Owed[] = [];
    if (stored.end <= cursor) {
      return owed;
    }
    const series = ownerFor(hosted.record.uid, [stream.name]);
    let length = 0;
    for await (const { first, results } of stored.blocks({ after: cursor })) {
      results.forEach((result, offset) => {
        const number = first + offset;
        if (number > cursor) {
          owed.push({ ...deliveryOf(result, `${series}-${number}`), number });
          length += result.json.length;
        }
      });
      if (owed.length >= PAGE_RESULTS || length >= PAGE_LENGTH) {
        break;
      }
    }
    return owed;
  }
}
