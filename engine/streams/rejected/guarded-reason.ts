import { batchOf } from '../../batch/batch';
import { ObjectEvents } from '../../batch/events';
import { Faults } from '../../batch/faults';
import { Times } from '../../batch/times';
import type { StreamContext } from '../../exchange/context';
import type { Rejected } from '../../exchange/rejected';
import type { Output } from '../../operators/operator';
import { streamsTo } from '../../plan/ways';
import { readTimes } from '../../time/column-reader';
import { Rejection } from '../../values/errors';
import { quoteFields } from '../../values/expect';
import type { Fields } from '../../values/value';
import type { Step, Stream } from '../stream';

export const REASON_WITHHELD = 'the reason may quote a reference table, so only the list of rejected events gives it';

function rootOf(field: string): string {
  return field.split('.', 1)[0] as string;
}

/** The top-level fields that these functions may have filled from a table, or from a field so filled. */
function tableFieldsAfter(steps: readonly Step[]): Set<string> {
  const roots = new Set<string>();
  for (const { traits, function: each } of steps) {
    if (traits.table || each.reads.some((field) => roots.has(rootOf(field)))) {
      each.sets?.forEach((field) => roots.add(rootOf(field)));
    }
  }
  return roots;
}

/** What the function, or the stream's end, has against an event by itself. It changes nothing. */
function faultIn(
  step: Step | undefined,
  data: Fields,
  readTime: Stream['readTime'],
  context: StreamContext
): string | undefined {
  const own = step?.function;
  const [batch, faults] = [batchOf(new ObjectEvents([data])), new Faults()];
  if (own && !own.journal) {
    const ignore = (): void => undefined;
    const reject: Output['reject'] = (_, row, reason) => faults.add(row, new Rejection(reason));
    own.process(
      batch,
      { pass: ignore, countFiltered: ignore, countSplit: ignore, passItems: ignore, dropCopy: ignore, reject },
      context
    );
    return faults.reasonFor(0);
  }
  if (readTime) {
    readTimes(readTime, batch, context.nowMs, new Times(1), faults);
  }
  own?.check(batch, faults);
  return faults.reasonFor(0);
}

interface Streams {
  streams: ReadonlyMap<string, Stream>;
}

export function readsTables({ streams }: Streams): boolean {
  return [...streams.values()].some(({ steps }) => steps.some(({ traits }) => traits.table));
}

/**
 * Why an event of a request was rejected, for a caller that may not read tables. After a lookup, a reason is given
 * only if it also arises with all that came from tables left out of the event.
 */
export function guardedReason(solution: Streams, stream: Stream, rejected: Rejected, context: StreamContext): string {
  const { event, reason, passed, topologyId } = rejected;
  if (typeof event === 'string') {
    return reason;
  }
  if (topologyId !== null) {
    // It may quote what any of its streams has given it.
    const topology = stream.readers.find(({ id }) => id === topologyId)?.name;
    return readsTables(solution) ? `topology "${topology}": ${REASON_WITHHELD}` : reason;
  }
  const step = stream.steps[passed.length];
  const before = streamsTo(stream).flatMap((each) => each.steps.slice(0, each === stream ? passed.length : undefined));
  const fromTables = tableFieldsAfter(before);
  if (fromTables.size === 0 && !step?.traits.table) {
    return reason;
  }

  if (before.some(({ traits: { splits } }) => splits !== undefined && fromTables.has(rootOf(splits)))) {
    // Any of its fields may have come from a list in a table.
    return REASON_WITHHELD;
  }

  const isSent = (field: string): boolean => !fromTables.has(rootOf(field));
  const sent = Object.fromEntries(Object.entries(event).filter(([field]) => isSent(field)));
  const own = step?.function;
  const quoted = own?.reads.filter(isSent) ?? [];
  const readTime = isSent(stream.definition.time.field ?? '') ? stream.readTime : undefined;
  const isOwnFault = !step?.traits.table && faultIn(step, sent, readTime, context) === reason;
  if (own && !own.journal && own.reasonQuoting && !(isOwnFault && quoted.length === own.reads.length)) {
    return own.reasonQuoting(quoted, sent);
  }
  return isOwnFault ? reason : `${REASON_WITHHELD}${quoted.length > 0 ? ` (${quoteFields(quoted, sent)})` : ''}`;
}
