import type { TimedBatch } from '../../batch/batch';
import type { ChangeTotals, ResultChange } from '../../model/api/corrections';
import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';
import type { Stream } from '../../streams/stream';
import { formatInstant } from '../../time/instant';
import { asWritten } from '../../time/marks';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

/** What an open session holds, in few bytes. */
export interface SessionState {
  key: string;
  first: bigint;
  last: bigint;
  anchor: number;
  count: number;
  values: string;
}

export function noChanges(): ChangeTotals {
  return { changed: 0, new: 0, withdrawn: 0, sessions: 0 };
}

export function stateOf(aggregator: Aggregator, session: Session): SessionState {
  const { key, first, last, anchor, count } = session;
  const { values, buffer } = aggregator.contentsOf(session);
  return { key, first, last, anchor, count, values: stringifyJson(buffer ? { events: count } : values) };
}

/** Counts what a correction changes, and lists the first of it. */
export class Changes {
  readonly listed: ResultChange[] = [];

  constructor(
    readonly totals: ChangeTotals,
    private readonly limit = 0
  ) {}

  /** Sees what a stream's end is given. */
  addResults({ name: stream, output }: Stream, { events, rows, trails }: TimedBatch): void {
    for (const row of output.revisable ? rows : []) {
      const replaces = trails.replaces(row);
      const change = replaces?.isWithdrawn ? 'withdrawn' : replaces && !replaces.isBack ? 'changed' : 'new';
      this.totals[change] += 1;
      if (this.listed.length < this.limit) {
        const { meta, ...data } = events.data(row);
        const { key, start, end, previous } = meta as { key: string; start: string; end: string; previous?: Fields };
        const isOfGroup = ([name]: [string, unknown]): boolean =>
          change === 'withdrawn'
            ? !Object.hasOwn(previous ?? {}, name)
            : (output.revisable?.groupBy.includes(name) ?? false);
        const fields = Object.entries(data);
        this.listed.push({
          stream,
          change,
          open: false,
          key,
          group: Object.fromEntries(fields.filter(isOfGroup)),
          start,
          end,
          before: change === 'new' ? null : (previous ?? null),
          after: change === 'withdrawn' ? null : Object.fromEntries(fields.filter((field) => !isOfGroup(field))),
        });
      }
    }
  }

  addSession(aggregator: Aggregator, before: SessionState | undefined, after: SessionState | undefined): void {
    const state = before ?? after;
    if (!state || (before?.count === after?.count && before?.values === after?.values)) {
      return;
    }
    this.totals.sessions += 1;
    if (this.listed.length < this.limit) {
      const { setup, grouping, settings } = aggregator;
      const { start, end } = settings.rules.periodAt(state.first, state.anchor) ?? {
        start: asWritten(state.first, setup.upstream.marksEnd),
        end: asWritten(state.last, setup.upstream.marksEnd),
      };
      this.listed.push({
        stream: setup.stream.name,
        function: setup.name,
        change: !before ? 'new' : after ? 'changed' : 'withdrawn',
        open: true,
        group: grouping.groupOf(state.key),
        start: formatInstant(start),
        end: formatInstant(end),
        before: before ? (parseJson(before.values) as Fields) : null,
        after: after ? (parseJson(after.values) as Fields) : null,
      });
    }
  }
}
