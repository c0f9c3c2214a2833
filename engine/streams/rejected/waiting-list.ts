import type { Claim } from '../../batch/item';
import type { EntryId } from '../../state/entry-journal';
import { JournaledMap } from '../../state/journaled-map';
import type { Stored } from '../../values/stored';

const TOTALS = 'waiting';

/** `waiting` is null for a list that format 1 began, until that has been counted. */
type Totals = readonly [waiting: number | null, dismissed: number, dropped: number];

/** What it takes to settle a rejected event without reading it. */
type Stub = readonly [number: number, functionId: string | null, claims: readonly Claim[]];

/** What memory knows of a stream's rejected events. The events themselves are in a ledger, by number. */
export class WaitingList {
  /** The totals; the stubs as JSON, by ticket; and each settled number, as itself. */
  readonly journal: JournaledMap<Totals | string | true>;
  /** Events that have left the list, but are still in the ledger. */
  readonly settled = new Set<number>();

  constructor(stateId: string) {
    this.journal = new JournaledMap(stateId);
  }

  get totals(): { waiting: number | null; dismissed: number; dropped: number } {
    const [waiting, dismissed, dropped] = (this.journal.get(TOTALS) as Totals | undefined) ?? [null, 0, 0];
    return { waiting, dismissed, dropped };
  }

  setCount(waiting: number): void {
    const { dismissed, dropped } = this.totals;
    this.journal.set(TOTALS, [waiting, dismissed, dropped]);
  }

  add(ticket: string | null, stub: Stub): void {
    if (stub[0] === 1) {
      this.setCount(0);
    }
    this.count(1);
    if (ticket !== null) {
      this.journal.set(ticket, JSON.stringify(stub));
    }
  }

  /** For an event that is being taken out of the ledger. */
  remove(ticket: string | null, fate: 'resent' | 'dismissed' | 'dropped'): void {
    this.count(-1, fate === 'dismissed' ? 1 : 0, fate === 'dropped' ? 1 : 0);
    if (ticket !== null) {
      this.journal.delete(ticket);
    }
  }

  /** Takes an event off the list at once; the ledger follows later. Undefined if it has left already. */
  settle(ticket: string): Stub | undefined {
    const json = this.journal.get(ticket) as string | undefined;
    const stub = json === undefined ? undefined : (JSON.parse(json) as Stub);
    if (stub) {
      this.count(-1);
      this.journal.delete(ticket);
      this.journal.set(stub[0], true);
      this.settled.add(stub[0]);
    }
    return stub;
  }

  /** The ledger no longer has this settled event. */
  forget(number: number): void {
    this.settled.delete(number);
    this.journal.delete(number);
  }

  restore(id: EntryId, state: Stored): void {
    this.journal.restore(id, state);
    if (typeof id === 'number') {
      this.settled.add(id);
    }
  }

  private count(added: number, newlyDismissed = 0, newlyDropped = 0): void {
    const { waiting, dismissed, dropped } = this.totals;
    this.journal.set(TOTALS, [
      waiting === null ? null : waiting + added,
      dismissed + newlyDismissed,
      dropped + newlyDropped,
    ]);
  }
}
