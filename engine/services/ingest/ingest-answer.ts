import { REASON_WITHHELD, readsTables } from '../../streams/rejected/guarded-reason';
import type { Rejected } from '../../streams/item';
import { type EventError, type IngestAnswer, MAX_LISTED_ERRORS } from '../../model/api/events';

import type { Hosted } from '../../partition/hosted';

/** An answer as a receipt keeps it. Those of format 1 have no guarded reasons. */
export interface FullAnswer extends IngestAnswer {
  /** For each error, the reason that a caller gets who may not read tables. */
  guardedReasons?: string[];
}

/** What became of the events of one request. Each is known by its index. */
export class Outcomes {
  count = 0;
  private readonly errors: EventError[] = [];
  private readonly rejected = new Set<number>();
  private readonly duplicates = new Set<number>();
  private readonly rejectedResults = new Map<string, number>();

  /** Returns whether it is among those that the answer lists. `sentTo` is the stream that took the request. */
  addRejection(
    sentTo: string,
    stream: string,
    index: number | undefined,
    rejection: Pick<Rejected, 'function' | 'reason'>
  ): boolean {
    if (index === undefined) {
      this.rejectedResults.set(stream, (this.rejectedResults.get(stream) ?? 0) + 1);
      return false;
    }
    this.rejected.add(index);
    const isListed = this.errors.length < MAX_LISTED_ERRORS;
    if (isListed) {
      const { function: by, reason } = rejection;
      this.errors.push({ index, ...(stream !== sentTo && { stream }), function: by, reason });
    }
    return isListed;
  }

  addDuplicate(index: number): void {
    this.duplicates.add(index);
  }

  get answer(): IngestAnswer {
    const { count, rejected, errors, rejectedResults } = this;
    const answer: IngestAnswer = { accepted: count - rejected.size, rejected: rejected.size, errors };
    const duplicates = [...this.duplicates].filter((index) => !rejected.has(index)).length;
    if (duplicates > 0) {
      answer.duplicates = duplicates;
    }
    for (const [stream, results] of rejectedResults) {
      const what =
        results === 1
          ? '1 result that these events released waits'
          : `${results} results that these events released wait`;
      answer.rejectedResults = (answer.rejectedResults ?? 0) + results;
      (answer.warnings ??= []).push(`${what} among the rejected events of the stream "${stream}"`);
    }
    return answer;
  }
}

export function answerFor(
  mayReadTables: boolean,
  hosted: Hosted,
  { guardedReasons, ...answer }: FullAnswer
): IngestAnswer {
  if (mayReadTables || answer.errors.length === 0) {
    return answer;
  }
  const hasTables = hosted.tables.size > 0 || readsTables(hosted.solution);
  const errors = answer.errors.map((error, place) => ({
    ...error,
    reason: guardedReasons?.[place] ?? (hasTables ? REASON_WITHHELD : error.reason),
  }));
  return { ...answer, errors };
}
