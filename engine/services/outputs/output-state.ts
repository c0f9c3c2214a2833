import type { OutputDefinition } from '../../model/definition/connectors';
import type { Hosted } from '../../partition/hosted';
import { resultsLedger } from '../../partition/ledgers';
import type { Store } from '../../store/store';
import type { Stream } from '../../streams/stream';

import { connectorIdOf } from './connector-ids';

/** What one output has still to deliver. It is stored by the output's id, and so follows a rename. */
export class OutputState {
  readonly id: string;
  readonly definition: OutputDefinition | undefined;
  /** The results that its receiver has refused for good. */
  readonly refusedLedger: string;
  /** Those of them that someone has asked to send again. */
  readonly resendLedger: string;

  constructor(
    readonly stream: Stream,
    name: string
  ) {
    this.id = connectorIdOf(stream, name);
    this.definition = stream.definition.outputs.find((output) => output.name === name);
    this.refusedLedger = `refused/${stream.id}/${this.id}`;
    this.resendLedger = `resend/${stream.id}/${this.id}`;
  }

  /** The number of the stream's last result that it has delivered or set aside. */
  get cursor(): number {
    return this.read('output');
  }

  set cursor(number: number) {
    this.write('output', number);
  }

  /** The same for `resendLedger`. */
  get resendCursor(): number {
    return this.read('resend');
  }

  set resendCursor(number: number) {
    this.write('resend', number);
  }

  /** How many are left in `refusedLedger`. */
  get refusedCount(): number {
    return this.read('refused');
  }

  set refusedCount(count: number) {
    this.write('refused', count);
  }

  /** Its cursor when the store left format 1. Up to there it has sent each part's own values. */
  get partsCursor(): number {
    return this.read('parts');
  }

  set partsCursor(number: number) {
    this.write('parts', number);
  }

  /** How many results wait to be sent. Those up to `expired` are gone. */
  lagIn(hosted: Hosted, expired = 0): number {
    const unsent = hosted.ledgerEnd(resultsLedger(this.stream)) - Math.max(this.cursor, expired);
    return unsent + hosted.ledgerEnd(this.resendLedger) - this.resendCursor;
  }

  forget(): void {
    ['output', 'resend', 'refused', 'parts'].forEach((what) => this.stream.positions.delete(`${what}/${this.id}`));
  }

  private read(what: string): number {
    return Number(this.stream.positions.get(`${what}/${this.id}`) ?? 0);
  }

  private write(what: string, number: number): void {
    this.stream.positions.set(`${what}/${this.id}`, String(number));
  }
}

/** The number of the stream's last result that retention has dropped. */
export async function expiredUpTo(store: Store, hosted: Hosted, stream: Stream): Promise<number> {
  const ledger = resultsLedger(stream);
  for await (const { last, count } of store.heads(hosted.ledger(ledger))) {
    return last - count;
  }
  return hosted.ledgerEnd(ledger);
}
