import { randomBytes } from 'node:crypto';

import type { Run } from '../sessions/session-ids';
import { Problem } from '../model/api/problem';
import { didYouMean } from '../model/suggest';

import type { Context } from './context';
import { Hosted } from './hosted';
import { type SecretRecord, type TokenRecord, readRecords, scopedId } from './records';

/** Everything that an engine holds in memory. It is thrown away and read again if a commit fails. */
export class State {
  /** By `scopedId(org, name)`. */
  readonly solutions = new Map<string, Hosted>();
  readonly secrets = new Map<string, SecretRecord>();
  /** By hash. */
  readonly tokens = new Map<string, TokenRecord>();

  private constructor(readonly run: Run) {}

  static async load(context: Context): Promise<State> {
    const { store } = context;
    const state = new State({ tag: randomBytes(6).toString('hex'), store: await store.identity() });
    const tables = await readRecords(store, 'table');
    for (const record of await readRecords(store, 'solution')) {
      const hosted = new Hosted(record, context);
      for (const { summary, rows } of tables.filter(({ solutionUid }) => solutionUid === record.uid)) {
        hosted.tables.set(summary.name, rows);
        hosted.tableSummaries.set(summary.name, summary);
      }
      await hosted.recover();
      state.solutions.set(scopedId(record.org, record.name), hosted);
    }
    (await readRecords(store, 'token')).forEach((token) => state.tokens.set(token.hash, token));
    (await readRecords(store, 'secret')).forEach((secret) =>
      state.secrets.set(scopedId(secret.org, secret.name), secret)
    );
    return state;
  }

  get sessionCount(): number {
    return [...this.solutions.values()].reduce((sum, { solution }) => sum + solution.sessionCount, 0);
  }

  /** In order of name. */
  solutionsOf(org: number): Hosted[] {
    return [...this.solutions.values()]
      .filter(({ record }) => record.org === org)
      .sort((one, other) => one.record.name.localeCompare(other.record.name));
  }

  find(org: number, name: string): Hosted | undefined {
    return this.solutions.get(scopedId(org, name));
  }

  /** Throws a Problem if the organisation has none of that name. */
  hosted(org: number, name: string): Hosted {
    const hosted = this.find(org, name);
    if (!hosted) {
      const names = this.solutionsOf(org).map(({ record }) => record.name);
      throw new Problem(404, `There is no solution "${name}"${didYouMean(name, names)}`);
    }
    return hosted;
  }

  dispose(): void {
    this.solutions.forEach(({ solution }) => solution.dispose());
  }
}
