import { type EventFormat, eventsOf, readBody, type ReadEvents, readingOfRequest } from '../../decode/events';
import type { ReadOptions } from '../../decode/reading';
import { DecodePool } from '../../decode/threads/pool';
import { Problem } from '../../model/api/problem';
import type { Hosted, SolutionRecord } from '../../partition/hosted';
import { MOST_EVENTS } from '../../partition/memory/heap';
import type { Runtime } from '../../partition/runtime';
import type { State } from '../../partition/state';

interface BodyRequest {
  org: number;
  solution: string;
  stream: string;
  body: Buffer;
  format: EventFormat;
  charset?: string | undefined;
}

/** Reads a body once for each revision of the definition that it meets. */
export class Body {
  private read: { record: SolutionRecord; events(): ReadEvents } | undefined;

  constructor(private readonly request: BodyRequest) {}

  eventsFor(hosted: Hosted): ReadEvents {
    const { record } = hosted;
    const { body, format } = this.request;
    if (this.read?.record !== record) {
      const events = readBody(body, format, this.readingFor(hosted), MOST_EVENTS);
      this.read = { record, events: () => events };
    }
    return this.read.events();
  }

  readAhead(state: State): void {
    this.tryAhead(state, (hosted) => this.eventsFor(hosted));
  }

  /** Has a large body read on another thread, if there is one. `run` is then given a promise of the end of that. */
  readingAhead<Answer>(
    { context, latestState }: Runtime,
    run: (scanning: Promise<void> | undefined) => Promise<Answer>
  ): Promise<Answer> {
    const { body, format } = this.request;
    const pool = DecodePool.shared(context.settings.decodeThreads);
    const planned =
      pool.takes(body) &&
      this.tryAhead(latestState, (hosted) => ({ record: hosted.record, reading: this.readingFor(hosted) }));
    if (!planned) {
      return run(undefined);
    }
    const { record, reading } = planned;
    return pool.scanning(body, { format, reading, maxRecords: MOST_EVENTS }, (scanning) =>
      run(
        scanning
          // Events are made only in its turn: a few are parsed whole, which can take twenty times their size.
          .then((scan) => void (this.read = { record, events: () => eventsOf(scan, format, reading) }))
          .catch((error: unknown) => {
            if (error instanceof Problem) {
              const events = (): never => {
                throw error;
              };
              this.read = { record, events };
            } else {
              context.log.warn({ err: error }, 'A thread failed to read a body, so it is read without one');
            }
          })
      )
    );
  }

  private tryAhead<Outcome>(state: State, work: (hosted: Hosted) => Outcome): Outcome | undefined {
    try {
      return work(state.hosted(this.request.org, this.request.solution));
    } catch {
      // The command meets the same error in its turn, unless it has a better answer.
      return undefined;
    }
  }

  private readingFor(hosted: Hosted): ReadOptions {
    const { stream, charset } = this.request;
    const { fields, optional } = hosted.needsOf(stream);
    return { ...readingOfRequest(hosted.solution.stream(stream).definition, fields, charset), optional };
  }
}
