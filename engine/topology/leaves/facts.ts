import type { RemoteDefinition } from '../../model/definition/topology';
import type { Entry, EntryId } from '../../state/entry-journal';
import type { StreamResult } from '../../results/result';
import type { Stored } from '../../values/stored';

import { Intake, type Moment } from './intake';
import type { Level } from '../plan/level';
import { remoteOf } from './listed-remote';
import type { Plan } from '../plan/plan';
import { refile, renamed } from './refile';
import type { RowName } from '../read/removal';
import { dataOf } from './row';
import { tableNameOf, type RowChanges } from './rows';
import { leafRules, levelRules, remoteRules } from './table-rules';
import { finish } from '../work';

/** The table of a level is named by the level's id. */
const LEAVES = '';
const REMOTES = '*';

/** What a topology knows, as against what it derives: the newest row of each leaf, named node and listed back end. */
export class Facts {
  readonly intakes: Intake[] = [];
  /** The entries of tables that an edit removed. */
  private dropped: Entry[] = [];
  private listed: readonly RemoteDefinition[] | undefined;

  constructor(private readonly plan: Plan) {
    const { leafFeed, leafLevel, levelFeeds, remoteFeed } = plan;
    if (leafFeed && leafLevel) {
      this.intakes.push(new Intake(LEAVES, leafRules(plan, leafFeed, leafLevel)));
    }
    levelFeeds.forEach((feed, level) => this.intakes.push(new Intake(level.id, levelRules(plan, feed, level))));
    if (remoteFeed) {
      const rules = remoteRules(remoteFeed, () => this.listRemotes());
      this.intakes.push(new Intake(REMOTES, rules));
    }
  }

  get size(): number {
    return this.intakes.reduce((sum, { table }) => sum + table.size, 0);
  }

  get isSettled(): boolean {
    return this.intakes.every(({ table }) => table.isSettled);
  }

  intakeOf(table: string): Intake | undefined {
    return this.intakes.find((intake) => intake.table.name === table);
  }

  fieldsOf(stream: string): string[] {
    return [...new Set(this.intakes.flatMap(({ rules }) => (rules.feed.stream === stream ? rules.fields : [])))];
  }

  /** One result can feed several tables. If one of them rejects it, none takes it. */
  take(stream: string, result: StreamResult, moment: Moment): void {
    const writes = this.intakes.map((intake) =>
      intake.rules.feed.stream === stream ? intake.prepare(result, moment) : undefined
    );
    writes.forEach((write) => write?.());
    if (stream === this.plan.remoteFeed?.stream && writes.at(-1)) {
      this.listed = undefined;
    }
  }

  remove({ level, key }: RowName): void {
    const table = this.intakeOf(level ?? LEAVES)?.table;
    if (table?.get(key)) {
      table.set(key, null);
    }
  }

  /** Those of the definition, then those that a stream listed. */
  listRemotes(): readonly RemoteDefinition[] {
    if (!this.listed) {
      const defined = this.plan.definition.merge?.remotes ?? [];
      const rows = [...(this.intakeOf(REMOTES)?.table.all() ?? [])];
      const fromStream = rows.flatMap(([, row]) => remoteOf(dataOf(row)) ?? []);
      this.listed = [...defined, ...fromStream.filter(({ name }) => !defined.some((remote) => remote.name === name))];
    }
    return this.listed;
  }

  takeUnsettled(): { leaves: RowChanges; levels: Array<[Level, RowChanges]> } {
    const take = (table: string): RowChanges => this.intakeOf(table)?.table.takeUnsettled() ?? new Map();
    take(REMOTES);
    const levels = Array.from(this.plan.levelFeeds.keys(), (level): [Level, RowChanges] => [level, take(level.id)]);
    return { leaves: take(LEAVES), levels };
  }

  takeChanges(): Entry[] {
    return this.dropped.splice(0).concat(...this.intakes.map(({ table }) => table.takeUnsaved()));
  }

  *entries(): Generator<Entry> {
    for (const { table } of this.intakes) {
      yield* table.entries();
    }
  }

  restore(id: EntryId, state: Stored): void {
    this.intakeOf(tableNameOf(String(id)))?.table.restore(String(id), state);
  }

  adopt(previous: Facts): void {
    this.dropped = previous.dropped;
    this.listed = undefined;
    for (const before of previous.intakes) {
      const intake = this.intakeOf(before.table.name);
      if (intake?.rules.signature !== before.rules.signature) {
        this.dropped = this.dropped.concat(before.table.tombstones());
      }
      if (intake) {
        carryOver(before, intake);
      }
    }
  }
}

function carryOver(from: Intake, into: Intake): void {
  const { table, rules } = into;
  const { renamedValues, origin } = rules.feed;
  if (rules.signature !== from.rules.signature) {
    finish(refile(from, into));
  } else {
    table.adopt(from.table);
    if (renamedValues.since(from.rules.feed.renamedValues).size > 0) {
      table.rewrite((row) => renamed(row, renamedValues));
    }
  }
  if (origin !== from.rules.feed.origin) {
    table.rewrite((row) => (row.source && !row.isSealed ? { ...row, isSealed: true } : row));
  }
}
