import { Problem } from '../../model/api/problem';
import { describeStreams } from '../../model/definition/stream';
import { durationMs } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import { keptLedger, settingOf } from '../../partition/kept/setting';
import type { Transaction } from '../../partition/transaction';
import { rootsOf } from '../../plan/ways';
import { timestampOf } from '../../sessions/views';
import { timingOf } from '../../streams/kept/index-plan';
import type { Gap } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';

/** From one event time up to another. */
interface Times {
  fromMs?: number | undefined;
  toMs?: number | undefined;
}

/** The stream that keeps the events of this one: itself, or the one at the top of its branch. Throws a Problem. */
export function keeperOf(stream: Stream): Stream {
  const roots = rootsOf(stream);
  const keepers = roots.filter(({ definition }) => definition.keepEvents !== undefined);
  const namesOf = (streams: Stream[]): string => describeStreams(streams.map(({ name }) => name));
  if (keepers.length > 1) {
    throw new Problem(400, `The stream "${stream.name}" gets the events of ${namesOf(keepers)}. Name one of those.`);
  }
  if (!keepers[0]) {
    const [subject, them] =
      roots.length > 1 ? [`streams ${namesOf(roots)} keep`, 'them'] : [`stream ${namesOf(roots)} keeps`, 'it'];
    const remedy = `Set keepEvents on ${them}, such as "keepEvents: 400d", to keep those that come from then on.`;
    throw new Problem(409, `The ${subject} no events. ${remedy}`);
  }
  return keepers[0];
}

export function lastKept(hosted: Hosted, root: Stream): number {
  return hosted.ledgerEnd(keptLedger(root));
}

export function refuseWithoutFates(hasFates: boolean): void {
  if (!hasFates) {
    throw new Problem(409, 'A cluster keeps events, but does not note which of them counted, so this cannot be exact.');
  }
}

/** Its times as this timing would read them. If another has read them, all that is known is how far ahead they can be. */
function gapBy(timing: string, gap: Gap, { definition }: Stream): Gap {
  const latestMs = gap.arrivedMs + (timing === 'arrival' ? 0 : durationMs(definition.time.maxAhead));
  return gap.timing === timing ? gap : { ...gap, timing, fromMs: null, toMs: Math.max(gap.toMs, latestMs) };
}

/** The event times at which events are missing, as today's definition reads them. */
export function gapsOf(hosted: Hosted, root: Stream): Gap[] {
  const { key } = timingOf(root, settingOf(hosted));
  return root.record.kept.facts.gaps.map((gap) => gapBy(key, gap, root));
}

/** There is one gap for each cause, which grows to take in the next. */
export function addGap(root: Stream, gap: Gap): void {
  const { kept } = root.record;
  const [earlier] = kept.facts.gaps.filter(({ cause }) => cause === gap.cause);
  const { fromMs, toMs, arrivedMs } = earlier ? gapBy(gap.timing, earlier, root) : gap;
  const grown = {
    ...gap,
    fromMs: fromMs === null || gap.fromMs === null ? null : Math.min(fromMs, gap.fromMs),
    toMs: Math.max(toMs, gap.toMs),
    arrivedMs: Math.max(arrivedMs, gap.arrivedMs),
  };
  kept.change({ gaps: [...kept.facts.gaps.filter((each) => each !== earlier), grown] });
}

/** Why some events of these times may not be kept, if so. */
export function whyNotKept(
  hosted: Hosted,
  root: Stream,
  { fromMs = -Infinity, toMs = Infinity }: Times
): string | undefined {
  const gap = gapsOf(hosted, root).findLast((each) => each.toMs >= fromMs && (each.fromMs ?? -Infinity) < toMs);
  const cause =
    gap?.cause === 'expired'
      ? `have expired (keepEvents: ${root.definition.keepEvents})`
      : 'came while keepEvents was not set';
  return (
    gap &&
    `The stream "${root.name}" does not keep all events of this period: some with times up to ${timestampOf(gap.toMs)} ${cause}.`
  );
}

/** Throws a Problem unless every event of these times is kept, with its fate. */
export function refuseUnlessKept(hosted: Hosted, root: Stream, times: Times): void {
  refuseWithoutFates(!hosted.elsewhere);
  const cause = whyNotKept(hosted, root, times);
  if (cause !== undefined) {
    throw new Problem(409, `${cause} Choose a later period.`);
  }
}

/** From now on, the events up to this number count in these times by today's definition and tables. */
export function noteRecomputation(
  transaction: Transaction,
  hosted: Hosted,
  root: Stream,
  { fromMs = -Infinity, toMs = Infinity, upTo }: Times & { upTo: number }
): void {
  const { kept } = root.record;
  const setting = settingOf(hosted);
  const bound = (ms: number): number | null => (Number.isFinite(ms) ? ms : null);
  const standing = kept.facts.recomputations.filter(
    (each) => each.upTo > upTo || (each.fromMs ?? -Infinity) < fromMs || (each.toMs ?? Infinity) > toMs
  );
  transaction.touch(hosted);
  kept.change({
    recomputations: [...standing, { fromMs: bound(fromMs), toMs: bound(toMs), upTo, setting }],
    lastSetting: setting,
  });
}
