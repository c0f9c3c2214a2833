import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { SqliteStore } from '../../engine/store/sqlite/sqlite-store';
import { statementsOf } from '../../engine/store/sqlite/statements';

export const INJECTED_FAULT = 'the simulated disk failed';

/**
 * The real store, whose commits fail when `faultOf` says so: before they take effect, or after. They take one turn of
 * the event loop instead of another thread's time, so that a seed gives the same order of events on every run.
 */
export class FaultyStore extends SqliteStore {
  faultOf: () => 'before' | 'after' | undefined = () => undefined;

  constructor(private readonly folder = mkdtempSync(join(tmpdir(), 'weir-simulation-'))) {
    super(folder);
    this.connection.exec('PRAGMA synchronous = OFF');
  }

  async commit(writes) {
    const fault = this.faultOf();
    if (fault !== 'before') {
      for (const [sql, ...parameters] of [['BEGIN'], ...writes.flatMap(statementsOf), ['COMMIT']]) {
        this.statement(sql).run(parameters);
      }
    }
    await nextTurn();
    if (fault) {
      throw new Error(INJECTED_FAULT);
    }
  }

  /** Much quicker than making a new store. */
  empty() {
    this.faultOf = () => undefined;
    for (const { name } of this.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
      this.connection.exec(`DELETE FROM ${name}`);
    }
  }

  async close() {
    await super.close();
    rmSync(this.folder, { recursive: true });
  }
}
