import { ApiError } from './ApiError';

/** Before each repeat. After the last, only the user asks again, so that nothing is carried out long after they left. */
const PAUSES_MS = [250, 1000, 2000, 4000, 8000, 15_000];

/** These refuse a request before its key is looked up, and so say nothing of an earlier copy. */
const TURNED_AWAY = [401, 403, 408, 429];

/** A request may or may not have been carried out. The message says what came in place of its answer. */
export class UnknownOutcome extends ApiError {
  /** Without `asking`, nobody asks any more. Without `again`, a repeat is on its way. */
  constructor(
    failure: ApiError,
    readonly asking?: { again?: () => void; stop: () => void }
  ) {
    super(failure.status, failure.message);
  }
}

/** `crypto.randomUUID` is missing where Grafana is served without TLS. */
export function randomKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}

/** Whether this failure of a repeat shows that no earlier copy was carried out. */
function settlesDoubt({ status, problem, mayBeDone }: ApiError): boolean {
  return problem !== undefined && !mayBeDone && status < 500 && !TURNED_AWAY.includes(status);
}

/** One press of a button. It sends each of its requests until the outcome is known. */
export class Action {
  /** False for one that only reads. */
  hasSent = false;
  /** Ends the repeats. A first copy still gets its answer. */
  abandon!: () => void;
  private readonly abandoned = new Promise<void>((resolve) => (this.abandon = resolve));

  /** `onDoubt` hears null once the outcome is known, or no longer asked for. */
  constructor(private readonly onDoubt: (doubt: UnknownOutcome | null) => void) {}

  /** Every `attempt` gets the same key, by which the engine carries it out once. */
  async send<Answer>(attempt: (key: string, isRepeat: boolean) => Promise<Answer>): Promise<Answer> {
    const key = randomKey();
    this.hasSent = true;
    try {
      return await attempt(key, false);
    } catch (error) {
      if (!(error instanceof ApiError && error.mayBeDone)) {
        throw error;
      }
      return await this.findOut(() => attempt(key, true), error).finally(() => this.onDoubt(null));
    }
  }

  private async findOut<Answer>(repeat: () => Promise<Answer>, first: ApiError): Promise<Answer> {
    const stop = this.abandon;
    let failure = first;
    const givenUp = this.abandoned.then(() => Promise.reject(new UnknownOutcome(failure)));
    for (let round = 0; ; round++) {
      const pauseMs = PAUSES_MS[round];
      const pause = new Promise<void>((again) => {
        this.onDoubt(new UnknownOutcome(failure, pauseMs === undefined ? { again, stop } : { stop }));
        if (pauseMs !== undefined) {
          setTimeout(again, pauseMs);
        }
      });
      await Promise.race([givenUp, pause]);
      this.onDoubt(new UnknownOutcome(failure, { stop }));
      try {
        return await Promise.race([givenUp, repeat()]);
      } catch (error) {
        if (!(error instanceof ApiError) || error instanceof UnknownOutcome || settlesDoubt(error)) {
          throw error;
        }
        failure = error;
      }
    }
  }
}
