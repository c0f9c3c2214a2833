import Database from 'libsql';
import { Packr } from 'msgpackr';

const CACHE_KIB = 16 * 1024;
const PAGE_ROWS = 200;

/**
 * A sorted map for more than fits in memory. SQLite keeps what its cache cannot hold in a nameless file in TMPDIR, so
 * nothing is left of it however the process ends.
 */
export class ScratchTable<Content> {
  private readonly connection = new Database(':memory:');
  private readonly packr = new Packr({ structures: [], useBigIntExtension: true });
  private readonly statements: Record<'get' | 'put' | 'page', Database.Statement<unknown[]>>;

  constructor() {
    const { connection } = this;
    connection.exec(`
      PRAGMA temp_store = FILE; PRAGMA temp.journal_mode = OFF; PRAGMA temp.cache_size = -${CACHE_KIB};
      CREATE TEMP TABLE entries (key TEXT PRIMARY KEY, content BLOB NOT NULL); BEGIN`);
    this.statements = {
      get: connection.prepare('SELECT content FROM entries WHERE key = ?').raw(),
      put: connection.prepare('INSERT INTO entries VALUES (?, ?) ON CONFLICT DO UPDATE SET content = excluded.content'),
      page: connection.prepare(`SELECT key FROM entries WHERE key > ? ORDER BY key LIMIT ${PAGE_ROWS}`).raw(),
    };
  }

  /** A key is well-formed text with no NUL, as JSON is. */
  get(key: string): Content | undefined {
    const [content] = (this.statements.get.get([key]) ?? []) as [Buffer?];
    return content && (this.packr.unpack(content) as Content);
  }

  put(key: string, content: Content): void {
    this.statements.put.run([key, this.packr.pack(content)]);
  }

  /** In the order of their keys' bytes. */
  *entries(after = ''): Generator<[key: string, content: Content]> {
    for (let keys = this.keysAfter(after); keys.length > 0; keys = this.keysAfter(keys.at(-1) as string)) {
      for (const key of keys) {
        yield [key, this.get(key) as Content];
      }
    }
  }

  close(): void {
    // Its statements would keep the file until they are collected. A change of this setting deletes it.
    this.connection.exec('COMMIT; PRAGMA temp_store = MEMORY');
    this.connection.close();
  }

  private keysAfter(key: string): string[] {
    return (this.statements.page.all([key]) as Array<[string]>).map(([each]) => each);
  }
}
