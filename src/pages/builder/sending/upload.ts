import { readingOf } from '../../../../engine/decode/reading';
import { partsOf } from '../../../../engine/formats/sending/parts';
import { aboutCopiesOfRetracted, planSend } from '../../../../engine/formats/sending/plan';
import { eventsAmong, surveyFile, UNFINISHED_LINE } from '../../../../engine/formats/sending/survey';
import { type EventError, isAboutTimes, MAX_LISTED_ERRORS } from '../../../../engine/model/api/events';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import type { Action } from '../../../data/Action';
import { endBackfill, requestFields } from '../../../data/events';
import { bytesOf, labelOf } from '../../../data/files';
import { lookUpFile, sendPart } from '../../../data/sent-files';
import { formatCount } from '../../../format/numbers';

export interface Upload {
  solution: string;
  stream: StreamDefinition;
  file: File;
  backfill: boolean;
  /** Empty unless the file is to count anew: then only what was sent in this round is skipped. */
  round: string;
  /** The events above this line are taken as sent. */
  fromLine: number | undefined;
}

export interface Progress {
  phase: 'Checking' | 'Sending' | 'Releasing';
  /** From 0 to 1. */
  share: number;
}

export interface Outcome {
  accepted: number;
  rejected: number;
  /** Accepted events that were dropped as copies. */
  duplicates: number;
  /** Results that the upload released, and that were rejected further on. */
  rejectedResults: number;
  /** Events that had been sent before. */
  skipped: number;
  /** The first rejections, with their lines in the file. */
  errors: EventError[];
  warnings: string[];
}

type Report = (progress: Progress) => void;

/** Sends what is new in a file, as `weir send` does: either goes on from the other. It stops if `report` throws. */
export async function upload(wanted: Upload, report: Report, action: Action): Promise<Outcome> {
  const { solution, stream, file, round, fromLine } = wanted;
  const { reads, optional } = await requestFields(solution, stream.name);
  const reading = { ...readingOf(stream, reads), optional };
  const source = { ...labelOf(file), reading, bytes: () => bytesOf(file) };
  const { lookup, unfinished, asides, warnings } = await surveyFile(source, {
    baseName: file.name,
    onProgress: (bytes) => report({ phase: 'Checking', share: bytes / (file.size || 1) }),
  });
  const left = unfinished && `Line ${formatCount(unfinished.line)}: ${unfinished.reason}. ${UNFINISHED_LINE}.`;
  if (!lookup) {
    throw new Error(left ?? 'The file holds no events.');
  }
  const { events } = lookup.sketch;
  const plan = await planSend(source, events, await lookUpFile(solution, stream.name, { ...lookup, round }), fromLine);
  const backfill = wanted.backfill ? plan.file : undefined;

  const earlier = `${formatCount(plan.rejectedBefore)} of the skipped events were rejected when they were sent.`;
  const notes = [plan.warning, left, plan.rejectedBefore > 0 ? earlier : undefined];
  const outcome: Outcome = {
    accepted: 0,
    rejected: 0,
    duplicates: 0,
    rejectedResults: 0,
    skipped: eventsAmong(asides, plan.skipped) - plan.neverSent,
    errors: [],
    warnings: [...warnings, ...notes.filter((note) => note !== undefined)],
  };
  let copiesOfRetracted = 0;
  for await (const { slice, part } of partsOf(source, lookup.sketch, plan)) {
    report({ phase: 'Sending', share: (part.events - slice.lines.length) / events });
    const answer = await sendPart(solution, stream.name, slice, { part, backfill, action });
    if (answer.replayed) {
      outcome.skipped += slice.lines.length;
    } else {
      outcome.accepted += answer.accepted;
      outcome.rejected += answer.rejected;
      outcome.duplicates += answer.duplicates ?? 0;
      copiesOfRetracted += answer.copiesOfRetracted ?? 0;
      outcome.rejectedResults += answer.rejectedResults ?? 0;
      const errors = answer.errors.map((error) => ({ ...error, line: slice.lines[error.index] }));
      outcome.warnings = [...new Set([...outcome.warnings, ...(answer.warnings ?? []).filter(isAboutTimes)])];
      outcome.errors = [...outcome.errors, ...errors].slice(0, MAX_LISTED_ERRORS);
    }
  }
  if (copiesOfRetracted > 0) {
    outcome.warnings.push(aboutCopiesOfRetracted(copiesOfRetracted));
  }
  if (backfill !== undefined) {
    report({ phase: 'Releasing', share: 1 });
    await endBackfill(solution, backfill, action);
  }
  return outcome;
}
