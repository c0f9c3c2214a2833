import { Rejection } from '../../values/errors';
import { combineResults, Maker } from '../../results/combine';
import type { StreamResult } from '../../results/result';
import type { Turn } from '../../streams/item';
import { msToNanos } from '../../time/instant';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import type { Feed } from '../plan/feed';
import { Groups, withoutMoved } from './groups';
import { dataOf, groupIdOf, isOfSession, metaTime, resultOf, type Row } from './row';
import { RowTable } from './rows';

/** A Map takes 2^24 entries; memory usually ends before that. */
const MAX_ROWS = 10_000_000;

export type Moment = Pick<Turn, 'nowMs' | 'steadyMs'>;

/** What sets one table apart from the others. */
export interface Rules {
  holds: 'leaves' | 'nodes' | 'remotes';
  /** The level's name, or "merge". */
  part: string;
  feed: Feed;
  fields: readonly string[];
  /** Changes if an edit changes the keys of the rows, or the links between them. */
  signature: string;
  staleAfterMs?: number;
  keyOf(data: Fields): string;
  /** Whether the row only marks its subject as removed. Absent if none can. */
  removes: ((data: Fields) => boolean) | undefined;
  /** Throws a Rejection if the row cannot be used. */
  check(key: string, data: Fields): void;
  /** Throws a Rejection if the row would close a cycle. */
  checkLinks?(table: RowTable, key: string, data: Fields): void;
  /** Throws a Rejection if the groups cannot be combined. Without it, they take each other's place. */
  checkGroups: ((groups: Groups) => void) | undefined;
}

/** A table, and how the results of a stream get into it. */
export class Intake {
  readonly table: RowTable;

  constructor(
    name: string,
    readonly rules: Rules
  ) {
    this.table = new RowTable(name);
  }

  /** Throws a Rejection. Gives what takes the result in, or nothing if a newer one is there. */
  prepare(result: StreamResult, { nowMs, steadyMs }: Moment): (() => void) | undefined {
    const { table, rules } = this;
    let data = rules.feed.renamedValues.apply(result.data);
    const key = rules.keyOf(data);
    const arrival = msToNanos(nowMs);
    const time = result.time < arrival ? result.time : arrival;
    // A branch may have given the result another time than the start of its period.
    const source = result.part ? { time: metaTime(data, 'start'), part: result.part } : null;
    let row: Row = { json: stringifyJson(data), time, seenAtMs: steadyMs, source };

    const leading = table.get(key);
    if (!source && leading && this.wouldOustGroups(key, leading, result.time, data)) {
      throw new Rejection(
        `a mended result cannot be combined with the other groups of its ${rules.part}; send its events again instead`
      );
    }
    const joins = leading !== undefined && this.belongTogether(leading, row);
    const held = joins ? this.rowOfGroup(key, groupIdOf(row)) : leading;
    if (held && joins && source && !isOfSession(row)) {
      const whole = combineResults([resultOf(held), { data, ...source }]);
      data = rules.feed.renamedValues.apply(whole.data);
      row = { ...row, json: stringifyJson(data), source: { ...source, part: whole.part ?? source.part } };
    } else if (held && time < held.time && held.time <= arrival) {
      // A held time that lies ahead was taken from a clock that was wrong, and keeps nothing out.
      return undefined;
    }
    if (!held && table.size >= MAX_ROWS) {
      throw new Rejection(`a level holds at most ${MAX_ROWS.toLocaleString('en')} leaves, nodes or groups`);
    }
    rules.check(key, data);
    rules.checkLinks?.(table, key, data);
    if (!joins) {
      return () => table.set(key, row);
    }
    if (!held && source) {
      rules.checkGroups?.(new Groups(rules.feed, withoutMoved(rules.feed, [resultOf(leading), { data, ...source }])));
    }
    return () => {
      this.join(key, row, data);
      this.dropStaleSessions(key, steadyMs);
    };
  }

  /** Whether two rows are results of one period, or sessions of one aggregate, and can share a key. */
  belongTogether(held: Row, row: Row): boolean {
    if (!held.source || !row.source || held.isSealed !== row.isSealed || isOfSession(held) !== isOfSession(row)) {
      return false;
    }
    if (!this.rules.checkGroups && groupIdOf(held) !== groupIdOf(row)) {
      return false;
    }
    return isOfSession(row)
      ? String(held.source.part.recipe.groupBy) === String(row.source.part.recipe.groupBy)
      : held.source.time === row.source.time;
  }

  rowOfGroup(key: string, group: string): Row | undefined {
    const leading = this.table.get(key);
    return leading && groupIdOf(leading) === group ? leading : this.table.furtherOf(key)?.get(group);
  }

  /** Puts a group's row beside those that the key has. The group with the newest event leads. */
  join(key: string, row: Row, data: Fields): void {
    const { table } = this;
    const leading = table.get(key) as Row;
    const group = groupIdOf(row);
    if (group === groupIdOf(leading)) {
      table.setLeading(key, row);
    } else if (metaTime(data, 'lastEventAt') < metaTime(dataOf(leading), 'lastEventAt')) {
      table.setFurther(key, group, row);
    } else {
      if (table.furtherOf(key)?.has(group)) {
        table.setFurther(key, group, null);
      }
      table.setFurther(key, groupIdOf(leading), leading);
      table.setLeading(key, row);
    }
  }

  /** Whether a result with no states, as after a mend, would take the place of groups that it should be added to. */
  private wouldOustGroups(key: string, leading: Row, time: bigint, data: Fields): boolean {
    const { source, isSealed } = leading;
    if (!source || isSealed || !this.rules.feed.finerAggregate || !this.rules.checkGroups) {
      return false;
    }
    const { recipe, key: group } = source.part;
    const hasOthers = this.table.furtherOf(key) !== undefined || Maker.of(recipe).grouping.keyOf(data) !== group;
    return hasOthers && (isOfSession(leading) || source.time === time);
  }

  /** They count no more, and groups that never come back would else pile up. */
  private dropStaleSessions(key: string, steadyMs: number): void {
    const { staleAfterMs = Infinity } = this.rules;
    for (const [group, row] of this.table.furtherOf(key) ?? []) {
      if (!isOfSession(row) || row.seenAtMs + staleAfterMs > steadyMs) {
        return;
      }
      this.table.setFurther(key, group, null);
    }
  }
}
