/** What became of the events that reached one function. Events in open sessions are counted by the sessions. */
export class Tally {
  in = 0;
  passed = 0;
  filtered = 0;
  duplicate = 0;
  rejected = 0;
  released = 0;
  deleted = 0;
  replaced = 0;
  /** The events that the passed ones were split into. */
  items = 0;
  sessionsOpened = 0;
  sessionsReleased = 0;
  lastEventAtMs: number | null = null;

  /** Forgets an event that will come again, so that it is counted once, by what becomes of it in the end. */
  withdraw(outcome: 'passed' | 'rejected'): void {
    if (this[outcome] > 0) {
      this[outcome] -= 1;
      this.in -= 1;
    }
  }
}
