import type { Aggregator } from '../../sessions/aggregator';
import type { Session } from '../../sessions/table/session';

import type { Bench } from './bench';
import { type Cell, inSlices, sessionsIn } from './cells';
import { stateOf } from './changes';
import type { Chosen } from './choice';
import { Comparison } from './comparison';
import type { Reach } from './reach';
import { ALL_TIME } from './span';
import type { Touched } from './touched';
import type { Work } from './work';

/** By group, and then by all that a session holds. */
type Groups = Map<string, Map<string, Session>>;

/**
 * Corrects an aggregate that gives no revisions, as one with `idle` or with no period. That can be exact only where every
 * session that changes is still open.
 */
export class OpenOnly {
  private readonly keys: ReadonlySet<string>;
  private readonly comparison: Comparison | undefined;
  /** Of the events that are being restored. Infinity for a retraction. */
  private readonly firstArrivalMs: number;

  /** No event before the chosen ones and the open sessions of their groups can be in those sessions. */
  constructor(
    work: Work,
    reach: Reach,
    readonly aggregate: Aggregator,
    chosen: Chosen,
    private readonly touched: Touched
  ) {
    this.firstArrivalMs = [...chosen.values()].reduce(
      (least, each) => Math.min(least, each?.arrivedMs ?? least),
      Infinity
    );
    const own = touched.sessionsOf(aggregate);
    const keys = (this.keys = new Set(own.map(({ key }) => key)));
    const open = keys.size > 0 ? [...sessionsIn(aggregate, ALL_TIME)].filter(({ key }) => keys.has(key)) : [];
    const fromMs = [...own, ...open].reduce((least, { firstMs }) => Math.min(least, firstMs), Infinity);
    const range = { fromMs, groups: touched.groupsOf([aggregate]) };
    const mayBeExact = open.length > 0 || (keys.size > 0 && aggregate.setup.tally.sessionsReleased === 0);
    this.comparison = mayBeExact
      ? new Comparison(work, reach, chosen, range, ({ address }, batch) =>
          address === aggregate.stateId ? [aggregate, batch] : undefined
        )
      : undefined;
  }

  async catchUp(pause: () => Promise<void> | undefined): Promise<void> {
    await this.comparison?.catchUp(pause);
  }

  /** What is to change in the bench's `aggregate`. Undefined if it is to stay as it is, though it holds chosen events. */
  async cells(bench: Bench, aggregate: Aggregator): Promise<Cell[] | undefined> {
    const { comparison, keys } = this;
    if (this.touched.edited.has(this.aggregate) || !comparison) {
      return keys.size === 0 && !this.touched.edited.has(this.aggregate) ? [] : undefined;
    }
    const twins = [comparison.before, comparison.after].map((each) => each.twinOf(aggregate)) as [
      Aggregator,
      Aggregator,
    ];
    const [before, after, live] = [
      await this.groupsIn(bench, twins[0]),
      await this.groupsIn(bench, twins[1]),
      await this.groupsIn(bench, aggregate),
    ];
    const cells: Cell[] = [];
    for (const group of keys) {
      const only = (one: Groups, other: Groups): string[] =>
        [...(one.get(group)?.keys() ?? [])].filter((each) => !other.get(group)?.has(each));
      const gone = only(before, after).map((each) => live.get(group)?.get(each));
      const come = only(after, before).filter((each) => !live.get(group)?.has(each));
      if (gone.includes(undefined) || (come.length > 0 && this.mayCountTwice(aggregate, gone as Session[]))) {
        return undefined;
      }
      const fresh = come.map((each) => after.get(group)?.get(each) as Session);
      const startOf = (session: Session): bigint | undefined =>
        aggregate.settings.rules.periodOf(session)?.interval.start;
      for (const open of gone as Session[]) {
        const at = fresh.findIndex((each) => startOf(each) === startOf(open));
        cells.push({
          group,
          period: undefined,
          wholes: [],
          open: [open],
          fresh: at < 0 ? undefined : fresh.splice(at, 1)[0],
        });
      }
      fresh.forEach((each) => cells.push({ group, period: undefined, wholes: [], open: [], fresh: each }));
    }
    return cells;
  }

  dispose(): void {
    this.comparison?.dispose();
  }

  /** A restored event may never have left a released session, unless its group's only one was open when it came. */
  private mayCountTwice(aggregate: Aggregator, [joined]: readonly Session[]): boolean {
    const wasOpen = joined && aggregate.endMs(joined) === Infinity && joined.createdAtMs <= this.firstArrivalMs;
    return this.firstArrivalMs < Infinity && this.aggregate.setup.tally.sessionsReleased > 0 && !wasOpen;
  }

  private async groupsIn(bench: Bench, aggregator: Aggregator): Promise<Groups> {
    const groups: Groups = new Map(Array.from(this.keys, (key) => [key, new Map()]));
    await inSlices(bench, sessionsIn(aggregator, ALL_TIME), (session) => {
      const group = groups.get(session.key);
      group?.set(Object.values(stateOf(aggregator, session)).join(), session);
    });
    return groups;
  }
}
