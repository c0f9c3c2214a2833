import type { Via } from '../../batch/via';
import { type Nth, enclosing } from '../../batch/nth';
import type { Limit } from '../../exchange/witness';
import { readerSite, streamSite } from '../../plan/scope';
import { type Way, legInto, streamsAlong, waysFrom } from '../../plan/ways';
import type { Stream } from '../stream';

interface Retraction {
  readonly by: string;
  readonly atMs: number;
  readonly reason: string | null;
}

/** What has been decided of kept events since they came. `at` is a `streamSite`. */
export type Mark = Decision & {
  /** Set if it concerns only these items of each event. */
  readonly items?: readonly Nth[] | undefined;
};

type Decision =
  | ({ readonly kind: 'retracted' } & Retraction)
  | { readonly kind: 'restored' }
  | { readonly kind: 'counted' | 'rejected' | 'duplicate'; readonly at: string; readonly by?: string | undefined }
  /** They have left that stream's list of rejected events. */
  | { readonly kind: 'resent' | 'dismissed' | 'replaced'; readonly at: string };

export interface StandingLimit extends Limit {
  readonly left?: 'resent' | 'dismissed' | 'replaced';
}

/** Where a kept event counts. Events that have fared alike share one. */
export interface Standing {
  readonly limits: readonly StandingLimit[];
  readonly retraction?: Retraction | undefined;
}

export const UNLIMITED: Standing = { limits: [] };

const limitsByItem = new WeakMap<Standing, Map<Nth | undefined, StandingLimit[]>>();

/** Those that concern a whole event, or one of its items. */
export function limitsOn(standing: Standing, nth: Nth | undefined): readonly StandingLimit[] {
  const byItem = limitsByItem.get(standing) ?? new Map<Nth | undefined, StandingLimit[]>();
  if (byItem.size === 0) {
    standing.limits.forEach((limit) => byItem.set(limit.nth, [...(byItem.get(limit.nth) ?? []), limit]));
    limitsByItem.set(standing, byItem);
  }
  return nth === undefined ? (byItem.get(nth) ?? []) : enclosing(nth).flatMap((each) => byItem.get(each) ?? []);
}

export function marked({ limits, retraction }: Standing, mark: Mark): Standing {
  const items = new Set(mark.items ?? [undefined]);
  switch (mark.kind) {
    case 'retracted':
      return { limits, retraction: mark };
    case 'restored':
      return { limits };
    case 'counted':
    case 'rejected':
    case 'duplicate': {
      const { kind: cause, at, by } = mark;
      const others = limits.filter(
        (limit) => limit.at !== at || !items.has(limit.nth) || limit.cause === 'retry' || limit.cause === 'resend'
      );
      return {
        limits:
          cause === 'counted' ? others : [...others, ...Array.from(items, (nth) => ({ at, cause, only: [], by, nth }))],
        retraction,
      };
    }
    default: {
      const isListed = ({ at, cause, nth }: Limit): boolean =>
        cause === 'rejected' && items.has(nth) && at.split('\n')[0] === mark.at;
      return { limits: limits.map((limit) => (isListed(limit) ? { ...limit, left: mark.kind } : limit)), retraction };
    }
  }
}

/** Where a stream lies among the others on one way to it, for judging limits. */
export class Place {
  private readonly above: readonly string[];
  private readonly around: readonly string[];

  /** With the id of a topology, the way ends in that, and not among the stream's results. */
  constructor(stream: Stream, via: Via, reader?: string) {
    const sitesOf = (way: Way): string[] => [
      streamSite(way.stream, way.via),
      ...(reader === undefined ? [] : [readerSite(way.stream, reader, way.via)]),
    ];
    let viaSoFar = '';
    const before = streamsAlong(stream, via).map((each) => streamSite(each, (viaSoFar += legInto(each, via))));
    this.above = [...before, ...sitesOf({ stream, via })];
    this.around = [...this.above, ...waysFrom(stream, via).flatMap(sitesOf)];
  }

  /** Whether it keeps the event from counting in this stream. */
  bars({ at, only }: Limit): boolean {
    return this.above.includes(at) && !only.some((site) => this.above.includes(site));
  }

  /** Whether it keeps the event out of this stream's branches too. */
  stops({ at, only }: Limit): boolean {
    return this.above.includes(at) && !only.some((site) => this.around.includes(site));
  }
}
