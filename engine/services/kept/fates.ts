import type { Via } from '../../batch/via';
import { areAll } from '../../batch/nth';
import type { Fate, KeptEvent } from '../../model/api/kept-events';
import { type Way, legBetween, streamsFrom, streamsTo } from '../../plan/ways';
import { Place, type Standing, type StandingLimit, limitsOn } from '../../streams/kept/standing';
import type { Stream } from '../../streams/stream';

export type Verdict = Pick<KeptEvent, 'fate' | 'notCountedIn' | 'itemsNotCounted'>;

/** The streams in which events end as themselves, by each way: at an aggregator, or as results that no branch reads. */
function endsOf(stream: Stream, via: Via = ''): Array<Way<Stream>> {
  const isEnd = stream.branches.length === 0 || stream.steps.some(({ aggregator }) => aggregator);
  return isEnd
    ? [{ stream, via }]
    : stream.branches.flatMap((branch) => endsOf(branch, via + legBetween(stream, branch)));
}

function fateBy({ cause, left }: StandingLimit): Fate {
  return cause !== 'rejected' || left === 'replaced' ? 'duplicate' : (left ?? 'rejected');
}

/** Puts in a word what became of the events of `root` on their way to a stream, or to the branches below it. */
export function verdictsFor(root: Stream, stream: Stream): (standing: Standing, hasFates: boolean) => Verdict {
  const related = new Set([...streamsTo(stream), ...streamsFrom(stream)]);
  const ends = endsOf(root).filter((end) => related.has(end.stream));
  const places = ends.map((end) => new Place(end.stream, end.via));
  const verdictOn = (limits: readonly StandingLimit[]): Verdict => {
    const bars = places.map((place) => limits.find((limit) => place.bars(limit)));
    // A retry or a re-sent event was never meant for the other branches.
    const notCountedIn = bars.flatMap((bar, at) =>
      bar && bar.only.length === 0 ? { stream: (ends[at] as Way<Stream>).stream.name, fate: fateBy(bar) } : []
    );
    if (bars.includes(undefined)) {
      return notCountedIn.length > 0 ? { fate: 'counted', notCountedIn } : { fate: 'counted' };
    }
    return { fate: notCountedIn[0]?.fate ?? 'duplicate' };
  };
  return (standing, hasFates) => {
    const { limits, retraction } = standing;
    if (!hasFates || retraction || limits.length === 0) {
      return { fate: retraction ? 'retracted' : hasFates ? 'counted' : 'unknown' };
    }
    const whole = verdictOn(limitsOn(standing, undefined));
    const items = whole.fate === 'counted' ? [...new Set(limits.flatMap(({ nth }) => nth ?? []))] : [];
    const itemsNotCounted = items
      .map((item) => ({ item, fate: verdictOn(limitsOn(standing, item)).fate }))
      .filter(({ fate }) => fate !== 'counted');
    const [first] = itemsNotCounted;
    if (!first) {
      return whole;
    }
    const isCounted = !areAll(itemsNotCounted.map(({ item }) => item));
    const { fate } = itemsNotCounted.find((each) => each.fate !== 'duplicate') ?? first;
    return { ...(isCounted ? whole : { fate }), itemsNotCounted };
  };
}
