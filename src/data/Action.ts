import { ApiError } from './ApiError';

/** Before each repeat. After the last, only the user asks again, so that nothing is carried out long after they left. */
const PAUSES_MS = [250, 1000, 2000, 4000, 8000, 15_000];

/** How long an answer may take before the user is offered a way out. */
const PATIENCE_MS = 20_000;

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

/** A request has neither been answered nor failed, and is still awaited. */
export class Overdue extends UnknownOutcome {}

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
  /** Ends the repeats. A first copy still gets its answer, unless that is overdue. */
  abandon!: () => void;
  private readonly abandoned = new Promise<void>((resolve) => (this.abandon = resolve));

  /** `onDoubt` hears null once the outcome is known, or no longer asked for. */
  constructor(private readonly onDoubt: (doubt: UnknownOutcome | null) => void) {}

  /** Every `attempt` gets the same key, by which the engine carries it out once. */
  async send<Answer>(attempt: (key: string, isRepeat: boolean) => Promise<Answer>): Promise<Answer> {
    const key = randomKey();
    let copies = 0;
    const sendCopy = (): Promise<Answer> => this.wait(() => attempt(key, copies++ > 0));
    try {
      return await sendCopy();
    } catch (error) {
      if (!(error instanceof ApiError) || (copies > 1 ? settlesDoubt(error) : !error.mayBeDone)) {
        throw error;
      }
      return await this.findOut(sendCopy, error).finally(() => this.onDoubt(null));
    }
  }

  /**
   * For a request that does no harm twice, such as the plan before a save. While it is overdue, the user can give up or
   * ask again, and the first copy to end counts. It is not repeated unasked: it may be a large one on a slow line.
   */
  wait<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    const silence = new ApiError(0, 'No answer came.');
    const stop = this.abandon;
    let timer: ReturnType<typeof setTimeout>;
    let isOverdue = false;
    this.hasSent = true;
    return new Promise<Answer>((resolve, reject) => {
      const again = (): void => {
        this.onDoubt(new Overdue(silence, { stop }));
        start();
      };
      const start = (): void => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          isOverdue = true;
          this.onDoubt(new Overdue(silence, { again, stop }));
          void this.abandoned.then(() => reject(silence));
        }, PATIENCE_MS);
        ask().then(resolve, reject);
      };
      start();
    }).finally(() => {
      clearTimeout(timer);
      if (isOverdue) {
        this.onDoubt(null);
      }
    });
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
