import type { EventFormat } from '../../decode/events';
import type { IngestAnswer } from '../../model/api/events';
import { Problem } from '../../model/api/problem';
import { describeStreams } from '../../model/definition/stream';
import type { Hosted } from '../../partition/hosted';
import { admitEvents, refuseIfPaused } from '../../partition/memory/admission';
import type { Runtime } from '../../partition/runtime';
import type { Transaction } from '../../partition/transaction';
import { sendInRuns } from '../../streams/input';
import { guardedReason } from '../../streams/rejected/guarded-reason';
import type { Stream } from '../../streams/stream';

import { Body } from './body';
import { digestOf, isDigestOf } from './digest';
import { type Feeding, feedStream } from './feeding';
import { type FullAnswer, Outcomes, answerFor } from './ingest-answer';

export interface IngestRequest {
  org: number;
  solution: string;
  stream: string;
  body: Buffer;
  format: EventFormat;
  charset?: string | undefined;
  idempotencyKey?: string | undefined;
  backfill?: string | undefined;
  /** Otherwise no reason in the answer tells anything of a reference table. */
  mayReadTables?: boolean;
  /** Runs in the request's command, so it can refuse the events or store more in their commit. */
  around?(transaction: Transaction, stream: Stream, take: () => Promise<Ingested>): Promise<Ingested>;
}

export interface Ingested {
  answer: IngestAnswer;
  /** The key had been used, so nothing changed. */
  replayed: boolean;
}

async function take(
  transaction: Transaction,
  hosted: Hosted,
  stream: Stream,
  body: Body,
  backfill: string | undefined
): Promise<FullAnswer> {
  const { from } = stream.definition;
  if (from !== undefined) {
    throw new Problem(
      409,
      `The stream "${stream.name}" takes its input from ${describeStreams(from)}; send the events there`
    );
  }
  refuseIfPaused(hosted, stream);
  await admitEvents(transaction, hosted);
  const { events, warnings } = body.eventsFor(hosted);
  const outcomes = new Outcomes();
  const feeding: Feeding = {
    count: events.length,
    incoming: { root: stream, pieces: events, count: events.length },
    backfill,
    outcomes,
    guard: (...rejection) => guardedReason(hosted.solution, ...rejection),
  };
  const answer = await feedStream(transaction, hosted, stream, feeding, (context, run) =>
    sendInRuns(stream, events, context, run)
  );
  answer.errors.forEach((error) => (error.line = events.lineOf(error.index)));
  if (warnings.length > 0) {
    answer.warnings = [...warnings, ...(answer.warnings ?? [])];
  }
  const { guardedReasons } = outcomes;
  return guardedReasons.length > 0 ? { ...answer, guardedReasons } : answer;
}

/** Resolves once the events are durable. The body is read only when its turn is near, since it is smaller as bytes. */
export function ingest(runtime: Runtime, request: IngestRequest): Promise<Ingested> {
  const { org, solution, body, idempotencyKey, backfill, mayReadTables = false } = request;
  const events = new Body(request);
  const command = async (transaction: Transaction): Promise<Ingested> => {
    const hosted = transaction.state.hosted(org, solution);
    const stream = hosted.solution.stream(request.stream);
    const shown = (answer: FullAnswer): IngestAnswer => answerFor(mayReadTables, hosted, answer);
    if (idempotencyKey === undefined) {
      return { answer: shown(await take(transaction, hosted, stream, events, backfill)), replayed: false };
    }

    // The stream's own state id, so that a stream that is made anew has seen no key.
    const { stateId } = stream.record;
    const earlier = await transaction.receipt(stateId, idempotencyKey);
    if (earlier && !isDigestOf(body, earlier.digest)) {
      throw new Problem(422, 'This Idempotency-Key has been used on this stream with another body');
    }
    if (earlier) {
      return { answer: shown(JSON.parse(earlier.answer) as FullAnswer), replayed: true };
    }
    const answer = await take(transaction, hosted, stream, events, backfill);
    const receipt = { digest: digestOf(body), answer: JSON.stringify(answer), atMs: transaction.steadyMs };
    transaction.putReceipt(stateId, idempotencyKey, receipt);
    return { answer: shown(answer), replayed: false };
  };
  const { around } = request;
  const wrapped: typeof command = around
    ? (transaction) =>
        around(transaction, transaction.state.hosted(org, solution).solution.stream(request.stream), () =>
          command(transaction)
        )
    : command;
  return events.readingAhead(runtime, (scanning) =>
    runtime.run(wrapped, {
      scope: { org, solution },
      bytes: body.length,
      ready: scanning,
      prepare: scanning ? undefined : (state) => events.readAhead(state),
    })
  );
}
