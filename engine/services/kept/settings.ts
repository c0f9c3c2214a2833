import type { Context } from '../../partition/context';
import { readingOf } from '../../decode/reading';
import { RecordReader } from '../../decode/records';
import { type Hosted, type SolutionRecord, compileRevision } from '../../partition/hosted';
import { type Compressed, compress, decompress } from '../../partition/kept/compression';
import { keptTableLedger, keyOfSetting, settingOf } from '../../partition/kept/setting';
import { readLedger } from '../../partition/ledgers';
import type { Transaction } from '../../partition/transaction';
import { inputFields } from '../../plan/input-fields';
import type { Solution } from '../../solution/solution';
import { type Timing, approachesOf, timingOf } from '../../streams/kept/index-plan';
import { type Setting, versionIn } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { definitionAt } from '../edits/history';

type Rows = readonly Fields[];

/** Call it before a table is uploaded, replaced or deleted. Its rows are kept only if a kept event has met them. */
export function keepTable(transaction: Transaction, hosted: Hosted, table: string): void {
  const keepers = [...hosted.solution.streams.values()].filter(({ definition }) => definition.keepEvents !== undefined);
  if (keepers.length === 0) {
    return;
  }
  transaction.touch(hosted).keeper.flush();
  const version = hosted.ledgerEnd(keptTableLedger(table));
  const isMet = keepers.some(
    ({ record: { kept } }) => kept.facts.lastSetting && versionIn(kept.facts.lastSetting, table) === version
  );
  const json = stringifyJson((isMet && hosted.tables.get(table)) || null);
  transaction.append(hosted, keptTableLedger(table), compress(Buffer.from(json)));
}

/** A solution as it was at one time, with no state, for kept events to go through. */
export interface Staging {
  setting: Setting;
  solution: Solution;
  root: Stream;
  timing: Timing;
  reader: RecordReader;
}

export function readerOf(root: Stream, moreFields: readonly string[] = []): RecordReader {
  return new RecordReader(readingOf(root.definition, [...new Set([...inputFields(root), ...moreFields])]));
}

/** Compiles the settings that one stream's kept events have met. An edit that comes after it is made does not show. */
export class Stagings {
  readonly today: Setting;
  private readonly tables: ReadonlyMap<string, Rows>;
  private readonly records = new Map<number, SolutionRecord>();
  private readonly compiled = new Map<string, Staging>();
  /** Of each table, the earlier version that was read last. */
  private readonly earlier = new Map<string, { version: number; rows: Rows | null }>();

  constructor(
    private readonly context: Pick<Context, 'store' | 'sandbox'>,
    private readonly hosted: Hosted,
    private readonly rootId: string,
    /** They are read into columns too. */
    private readonly moreFields: readonly string[] = []
  ) {
    this.today = settingOf(hosted);
    this.tables = new Map(hosted.tables);
    this.records.set(hosted.record.revision, hosted.record);
  }

  async recordOf({ revision }: Setting): Promise<SolutionRecord> {
    const record = this.records.get(revision) ?? (await definitionAt(this.context.store, this.hosted, revision));
    this.records.set(revision, record);
    return record;
  }

  async of(setting: Setting): Promise<Staging> {
    const key = keyOfSetting(setting);
    const staging = this.compiled.get(key) ?? (await this.compile(setting));
    this.compiled.set(key, staging);
    return staging;
  }

  /**
   * The state ids of the stages that events of one setting have met just as they would in a staging. A `deduplicate` is
   * none if the functions before it differ, since a filter may have kept an event and its copy from it.
   */
  async stagesMet(setting: Setting, staging: Staging): Promise<Set<string>> {
    const met = new Set(Object.values((await this.recordOf(setting)).owners));
    if (
      keyOfSetting(setting) !== keyOfSetting(staging.setting) &&
      [...staging.solution.stages.values()].some(({ step }) => step.deduplicator)
    ) {
      const [then, now] = [await this.of(setting), staging].map((each) => approachesOf(each.root, each.setting)) as [
        Map<string, string>,
        Map<string, string>,
      ];
      [...then.keys(), ...now.keys()].forEach(
        (address) => then.get(address) === now.get(address) || met.delete(address)
      );
    }
    return met;
  }

  /** Frees all others. */
  keepOnly(settings: readonly Setting[]): void {
    const keys = settings.map(keyOfSetting);
    for (const [key, { solution }] of this.compiled) {
      if (!keys.includes(key)) {
        solution.dispose();
        this.compiled.delete(key);
      }
    }
  }

  private async compile(setting: Setting): Promise<Staging> {
    const tables = new Map(this.tables);
    const { solution } = compileRevision(await this.recordOf(setting), this.context.sandbox, tables);
    const read = [...solution.streams.values()].flatMap(({ steps }) =>
      steps.flatMap(({ traits }) => traits.table ?? [])
    );
    for (const { name } of read) {
      const version = versionIn(setting, name);
      const rows = version === versionIn(this.today, name) ? tables.get(name) : await this.tableAt(name, version);
      if (rows) {
        tables.set(name, rows);
      } else {
        tables.delete(name);
      }
    }
    const root = solution.streamWithId(this.rootId) as Stream;
    return { setting, solution, root, timing: timingOf(root, setting), reader: readerOf(root, this.moreFields) };
  }

  private async tableAt(name: string, version: number): Promise<Rows | null> {
    if (this.earlier.get(name)?.version !== version) {
      // A version that came after `today` and is still in force has no item.
      let rows = this.hosted.tables.get(name) ?? null;
      const query = { after: version, before: version + 2 };
      for await (const { content } of readLedger<Compressed>(
        this.context.store,
        this.hosted,
        keptTableLedger(name),
        query
      )) {
        rows = parseJson(decompress(content).toString()) as Fields[] | null;
      }
      this.earlier.set(name, { version, rows });
    }
    return this.earlier.get(name)?.rows ?? null;
  }
}
