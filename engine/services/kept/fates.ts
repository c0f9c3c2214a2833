import type { Fate, KeptEvent } from '../../model/api/kept-events';
import { Place, type Standing, type StandingLimit } from '../../streams/kept/standing';
import type { Stream } from '../../streams/stream';
import { streamsFrom, streamsTo } from '../../plan/scope';

export type Verdict = Pick<KeptEvent, 'fate' | 'notCountedIn'>;

/** The streams in which events end as themselves: at an aggregator, or as results that no branch reads. */
function endsOf(stream: Stream): Stream[] {
  const isEnd = stream.branches.length === 0 || stream.steps.some(({ aggregator }) => aggregator);
  return isEnd ? [stream] : stream.branches.flatMap(endsOf);
}

function fateBy({ cause, left }: StandingLimit): Fate {
  return cause !== 'rejected' || left === 'replaced' ? 'duplicate' : (left ?? 'rejected');
}

/** Puts in a word what became of events on their way to a stream, or to the branches below it. */
export function verdictsFor(stream: Stream): (standing: Standing, hasFates: boolean) => Verdict {
  const related = new Set([...streamsTo(stream), ...streamsFrom(stream)]);
  const ends = endsOf(streamsTo(stream)[0] as Stream).filter((end) => related.has(end));
  const places = ends.map((end) => new Place(end));
  return ({ limits, retraction }, hasFates) => {
    if (!hasFates || retraction || limits.length === 0) {
      return { fate: retraction ? 'retracted' : hasFates ? 'counted' : 'unknown' };
    }
    const bars = places.map((place) => limits.find((limit) => place.bars(limit)));
    // A retry or a re-sent event was never meant for the other branches.
    const notCountedIn = bars.flatMap((bar, at) =>
      bar && bar.only.length === 0 ? { stream: (ends[at] as Stream).name, fate: fateBy(bar) } : []
    );
    if (bars.includes(undefined)) {
      return notCountedIn.length > 0 ? { fate: 'counted', notCountedIn } : { fate: 'counted' };
    }
    return { fate: notCountedIn[0]?.fate ?? 'duplicate' };
  };
}
