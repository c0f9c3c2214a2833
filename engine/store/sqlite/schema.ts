import { FORMAT_VERSION } from '../encoding';

/** "Weir" in ASCII. */
export const APPLICATION_ID = 0x57656972;

export const SCHEMA = `
  PRAGMA page_size = 8192;
  PRAGMA auto_vacuum = INCREMENTAL;

  BEGIN;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};

  CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, content BLOB NOT NULL, PRIMARY KEY (kind, id));

  CREATE TABLE log (owner TEXT NOT NULL, row INTEGER NOT NULL, content BLOB NOT NULL, PRIMARY KEY (owner, row));

  CREATE TABLE chunks (seq INTEGER PRIMARY KEY, owner TEXT NOT NULL, entry TEXT NOT NULL, content BLOB NOT NULL);
  CREATE INDEX chunks_by_entry ON chunks (owner, entry, seq);

  CREATE TABLE receipts (
    owner TEXT NOT NULL, key TEXT NOT NULL, digest TEXT NOT NULL, answer TEXT NOT NULL, at_ms INTEGER NOT NULL,
    PRIMARY KEY (owner, key)
  );
  CREATE INDEX receipts_by_age ON receipts (at_ms);

  CREATE TABLE ledgers (owner TEXT NOT NULL, name TEXT NOT NULL, last INTEGER NOT NULL, PRIMARY KEY (owner, name));

  CREATE TABLE blocks (
    owner TEXT NOT NULL, name TEXT NOT NULL, last INTEGER NOT NULL, count INTEGER NOT NULL,
    from_ms INTEGER NOT NULL, to_ms INTEGER NOT NULL, at_ms INTEGER NOT NULL, content BLOB NOT NULL
  );
  CREATE INDEX block_heads ON blocks (owner, name, last, count, from_ms, to_ms, at_ms);
  COMMIT;
`;
