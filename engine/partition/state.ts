import { randomBytes } from 'node:crypto';

import { Problem } from '../model/api/problem';
import { didYouMean } from '../model/suggest';
import type { Run } from '../sessions/table/session-ids';
import type { Store } from '../store/store';

import { type HostContext, Hosted } from './hosted';
import type { MemoryBudget } from './memory/budget';
import { type SecretRecord, type TokenRecord, readRecords, scopedId } from './records';
import { type Scope, keyOf, scopeOf } from './scope';

/** What a solution held when it was last counted. */
interface Count {
  org: number;
  bytes: number;
  sessions: number;
}

/** Everything that an engine holds in memory. */
export class State {
  /** By `keyOf` their scopes. */
  readonly solutions = new Map<string, Hosted>();
  /** By `scopedId(org, name)`. */
  readonly secrets = new Map<string, SecretRecord>();
  /** By hash. */
  readonly tokens = new Map<string, TokenRecord>();
  /** Rises whenever a solution's record or a secret may have changed, and when a solution has been read again. */
  edition = 0;
  /** Of all solutions, as of their last commits. */
  sessionCount = 0;
  private readonly counts = new Map<string, Count>();

  private constructor(
    readonly run: Run,
    private readonly memory: MemoryBudget
  ) {}

  static async load(context: HostContext): Promise<State> {
    const { store, memory } = context;
    const state = new State({ tag: randomBytes(6).toString('hex'), store: await store.identity() }, memory);
    try {
      for (const record of await readRecords(store, 'solution')) {
        const hosted = await Hosted.load(record, context);
        state.replace(scopeOf(hosted), hosted);
        state.recount(scopeOf(hosted));
      }
      await state.readAccess(store);
      return state;
    } catch (error) {
      state.dispose();
      throw error;
    }
  }

  async readAccess(store: Store): Promise<void> {
    const [tokens, secrets] = [await readRecords(store, 'token'), await readRecords(store, 'secret')];
    this.tokens.clear();
    this.secrets.clear();
    tokens.forEach((token) => this.tokens.set(token.hash, token));
    secrets.forEach((secret) => this.secrets.set(scopedId(secret.org, secret.name), secret));
    this.edition += 1;
  }

  /** In order of name. */
  solutionsOf(org: number): Hosted[] {
    return [...this.solutions.values()]
      .filter(({ record }) => record.org === org)
      .sort((one, other) => one.record.name.localeCompare(other.record.name));
  }

  at(scope: Scope): Hosted | undefined {
    return this.solutions.get(keyOf(scope));
  }

  find(org: number, solution: string): Hosted | undefined {
    return this.at({ org, solution });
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

  /** Disposes of the solution that was there. */
  replace(scope: Scope, hosted: Hosted | undefined): void {
    this.at(scope)?.solution.dispose();
    if (hosted) {
      this.solutions.set(keyOf(scope), hosted);
    } else {
      this.solutions.delete(keyOf(scope));
    }
    this.edition += 1;
  }

  /** Brings the totals of memory and sessions up to date for one solution, which may be gone. */
  recount(scope: Scope): void {
    const hosted = this.at(scope);
    this.setCount(keyOf(scope), hosted && { org: scope.org, bytes: hosted.bytes, sessions: hosted.sessionCount });
  }

  /** Since it was last counted. */
  bytesAddedTo(hosted: Hosted): number {
    return hosted.bytes - (this.counts.get(keyOf(scopeOf(hosted)))?.bytes ?? 0);
  }

  sessionsAddedTo(hosted: Hosted): number {
    return hosted.sessionCount - (this.counts.get(keyOf(scopeOf(hosted)))?.sessions ?? 0);
  }

  dispose(): void {
    this.solutions.forEach(({ solution }) => solution.dispose());
    this.counts.forEach((_, key) => this.setCount(key, undefined));
  }

  private setCount(key: string, count: Count | undefined): void {
    const earlier = this.counts.get(key);
    const org = (count ?? earlier)?.org;
    if (org !== undefined) {
      this.memory.countState(org, (count?.bytes ?? 0) - (earlier?.bytes ?? 0));
      this.sessionCount += (count?.sessions ?? 0) - (earlier?.sessions ?? 0);
    }
    if (count) {
      this.counts.set(key, count);
    } else {
      this.counts.delete(key);
    }
  }
}
