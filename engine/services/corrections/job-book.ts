import type { ChangeTotals, CorrectionJob, CorrectionKind, CorrectionRequest } from '../../model/api/corrections';
import type { Hosted } from '../../partition/hosted';
import { timestampOf } from '../../sessions/views';

import type { Span } from './span';

const MAX_ENDED_JOBS = 50;

/** What a job is to do. */
export interface Order {
  kind: CorrectionKind;
  /** Of the stream that keeps the events. */
  streamId: string;
  by: string;
  reason: string | undefined;
  /** As it was asked for. */
  span: Span;
  /** For a retraction: which events, and the stream that `result` is of. */
  choice: Pick<CorrectionRequest, 'where' | 'result' | 'events'> & { streamId: string };
  /** The number of the newest kept event when it was asked for. */
  lastNumber: number;
}

/** What a plan or a job has come to. */
export interface Outcome {
  stream: string;
  zone: string;
  /** Whole periods. */
  span: Span;
  events: number;
  totals: ChangeTotals;
  /** Events that leave the lists of rejected ones and that enter them, and results that cannot be withdrawn. */
  counts: { cleared: number; rejected: number; keyless: number };
  notes: string[];
}

export interface JobRecord {
  id: number;
  order: Order;
  outcome: Outcome;
  startedAtMs: number;
  progress: number;
  /** A recomputation goes on from here, unless the definition has changed. */
  reached?: { ms: number; revision: number } | undefined;
  end?: { state: 'done' | 'failed' | 'cancelled'; atMs: number; error?: string | undefined } | undefined;
}

/** JSON that keeps the infinite bounds of spans. */
function toText(content: unknown): string {
  return JSON.stringify(content, (key, value: unknown) => (/^(from|to)Ms$/.test(key) ? String(value) : value));
}

function fromText<Content>(text: string): Content {
  return JSON.parse(text, (key, value: unknown) => (/^(from|to)Ms$/.test(key) ? Number(value) : value)) as Content;
}

/** Oldest first. */
export function jobsOf({ solution }: Hosted): JobRecord[] {
  return [...solution.agenda.corrections.entries()]
    .flatMap(([id, text]) => (typeof id === 'number' ? fromText<JobRecord>(text) : []))
    .sort((one, other) => one.id - other.id);
}

export function jobOf({ solution }: Hosted, id: number): JobRecord | undefined {
  const text = solution.agenda.corrections.get(id);
  return text === undefined ? undefined : fromText<JobRecord>(text);
}

/** When events of the stream were last retracted, as far as the listed jobs show. -Infinity if never. */
export function lastRetractionMs(hosted: Hosted, streamId: string): number {
  const retractions = jobsOf(hosted).filter(
    ({ order, outcome, end }) =>
      order.kind === 'retract' && order.streamId === streamId && end?.state === 'done' && outcome.events > 0
  );
  return retractions.at(-1)?.end?.atMs ?? -Infinity;
}

/** The solution must have been touched. */
export function saveJob(hosted: Hosted, job: JobRecord): void {
  const { corrections } = hosted.solution.agenda;
  const { order, end } = job;
  const choice = end ? { ...order.choice, events: undefined } : order.choice;
  corrections.set(job.id, toText({ ...job, order: { ...order, choice } }));
  if (end) {
    const ended = jobsOf(hosted).filter((each) => each.end);
    ended.slice(0, -MAX_ENDED_JOBS).forEach(({ id }) => corrections.delete(id));
  }
}

function boundOf(ms: number): string | null {
  return Number.isFinite(ms) ? timestampOf(ms) : null;
}

/** What a plan and a job both show. */
export function subjectOf(
  { kind, span: asked }: Order,
  { span, counts, notes, ...outcome }: Outcome
): Pick<CorrectionJob, 'kind' | 'from' | 'to' | 'widened'> & Omit<Outcome, 'span' | 'counts'> {
  const widened = kind === 'recompute' && (span.fromMs < asked.fromMs || span.toMs > asked.toMs);
  const counted = [
    ['Events that leave the list of rejected ones', counts.cleared] as const,
    ['Events that are now rejected, and wait in that list', counts.rejected] as const,
    ['Stored results that stay as they are, since no aggregate made them', counts.keyless] as const,
  ].flatMap(([what, count]) => (count > 0 ? `${what}: ${count.toLocaleString('en-US')}.` : []));
  return {
    kind,
    from: boundOf(span.fromMs),
    to: boundOf(span.toMs),
    widened,
    ...outcome,
    notes: [...counted, ...notes],
  };
}

/** `running` is the progress of a job that is being worked on, which is ahead of what is stored. */
export function viewOfJob(job: JobRecord, running: number | undefined): CorrectionJob {
  const { id, order, outcome, startedAtMs, progress, end } = job;
  return {
    id,
    ...subjectOf(order, outcome),
    state: end?.state ?? (running === undefined ? 'waiting' : 'running'),
    progress: end ? progress : Math.max(progress, running ?? 0),
    by: order.by,
    reason: order.reason,
    startedAt: timestampOf(startedAtMs),
    endedAt: timestampOf(end?.atMs),
    error: end?.error ?? null,
  };
}
