import type { AccumulatorTable } from '../../accumulators/table';
import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { Interval } from '../../periods/periods';
import { Maker } from '../../results/maker';
import type { Recipe } from '../../results/result';
import type { Aggregator } from '../../sessions/aggregator';
import { type SessionSource, idEndOf } from '../../sessions/meta';
import type { Session } from '../../sessions/table/session';
import type { Stored } from '../../values/stored';
import type { Fields } from '../../values/value';
import type { Setup } from '../operator';

import type { Holder, SessionHost } from './wholes/holders';
import { goesOn } from './wholes/totals';
import type { Totals } from './wholes/whole';
import type { LateSession } from './wholes/wholes';

/** An aggregate's open sessions as totals, which is how its wholes and a recomputation see them. */
export class OpenSessions implements SessionHost {
  readonly setup: Setup;
  readonly source: SessionSource;
  /** Its results have no period, and bring their states all the same. */
  sharesStates = false;
  private readonly sessionRecipes = new WeakMap<Recipe, Recipe>();

  constructor(
    private readonly aggregator: Aggregator<AccumulatorTable>,
    readonly recipe: Recipe,
    readonly takesLateEvents: boolean
  ) {
    this.setup = aggregator.setup;
    this.source = aggregator.source;
  }

  get reads(): readonly string[] {
    return this.aggregator.reads;
  }

  partRecipeOf(recipe: Recipe): Recipe | undefined {
    if (this.aggregator.settings.rules.periods) {
      return recipe;
    }
    const shared = this.sharesStates ? (this.sessionRecipes.get(recipe) ?? { ...recipe, ofSessions: true }) : undefined;
    return shared && this.sessionRecipes.set(recipe, shared) && shared;
  }

  keyOf(data: Fields): string {
    return this.aggregator.keyOf(data);
  }

  periodOf(data: Fields, time: bigint): Interval | undefined {
    const { rules } = this.aggregator.settings;
    return rules.periodAt(time, rules.anchors?.ofEvent(data));
  }

  totalsOf({ id, key, count, first, last, anchor, states, slot }: Session<AccumulatorTable>): Holder {
    const { recipe } = this;
    return {
      session: id,
      group: key,
      period: this.aggregator.settings.rules.periodAt(first, anchor),
      count,
      first,
      last,
      recipe,
      states: states.save(slot),
    };
  }

  lateOf(open: Session<AccumulatorTable>, reason: ReleaseReason, context: StreamContext): LateSession {
    const { source, aggregator } = this;
    const totals = this.totalsOf(open);
    const { session, group, period } = totals as Holder & { period: Interval };
    const idEnd = aggregator.table.ids.isCopied(session)
      ? (fields: Fields): string => idEndOf(source, totals, period, fields)
      : undefined;
    return { group, period, totals, reason, session, id: aggregator.idOf(open), idEnd, isLate: open.late, context };
  }

  openSession(id: number): Holder | undefined {
    const session = this.aggregator.table.find(id);
    return session && this.totalsOf(session);
  }

  openSessionFor(data: Fields, time: bigint): Holder | undefined {
    const { table, settings } = this.aggregator;
    const session = table.sessionAt(this.keyOf(data), time, settings.rules.anchors?.ofEvent(data));
    return session && this.totalsOf(session);
  }

  rewrite(id: number, { count, first, last, recipe, states: saved }: Totals, context?: StreamContext): void {
    const { aggregator } = this;
    const session = aggregator.table.find(id) as Session<AccumulatorTable>;
    const { slot, states } = session;
    if (count === 0) {
      this.setup.tally.deleted -= session.count;
      return aggregator.close(session, 'deleted', context);
    }
    states.clear(slot);
    states.adoptSaved(slot, Maker.of(recipe).measures, saved as Stored[], goesOn);
    aggregator.table.restate(slot, count, first, last);
    aggregator.schedule(session);
  }

  newId(): { session: number; id: string } {
    const session = this.aggregator.table.ids.take();
    return { session, id: this.aggregator.idOf({ id: session }) };
  }

  endBatch(context: StreamContext): void {
    this.aggregator.endBatch(context);
  }
}
