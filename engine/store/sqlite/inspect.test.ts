import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { FORMAT_VERSION, encode } from '../encoding';
import { StoreRefusal } from '../store';

import { SqliteStore } from './sqlite-store';

const ROWS = 40;
const USER_VERSION_AT = 60;
const root = mkdtempSync(join(tmpdir(), 'weir-'));
const ledger = { owner: 'solution', name: 'results' };

/** Half the commits are in the file. In "killed" the rest are in its write-ahead log, as `kill -9` leaves them. */
beforeAll(async () => {
  for (const from of [1, ROWS / 2 + 1]) {
    const store = new SqliteStore(join(root, 'stopped'));
    for (let row = from; row < from + ROWS / 2; row += 1) {
      const content = encode(`row ${row} `.repeat(100));
      await store.commit([
        { type: 'appendLog', owner: 'sessions', row, content },
        { type: 'putBlock', ledger, last: row, count: 1, fromMs: 0, toMs: 0, atMs: 0, content: encode(row) },
      ]);
    }
    cpSync(join(root, 'stopped'), join(root, 'killed'), { recursive: true });
    await store.close();
  }
  ['weir.db-wal', 'weir.db-shm'].forEach((name) => rmSync(join(root, 'stopped', name), { force: true }));
});

afterAll(() => rmSync(root, { recursive: true }));

function copyOf(original) {
  const folder = mkdtempSync(join(root, 'copy-'));
  cpSync(join(root, original), folder, { recursive: true });
  return folder;
}

/** SQLite's `-shm` is an index of the log that every reader builds anew. */
function filesOf(folder) {
  const contentOf = (name) => (name.endsWith('-shm') ? '' : readFileSync(join(folder, name), 'hex'));
  return Object.fromEntries(readdirSync(folder).map((name) => [name, contentOf(name)]));
}

function change(path, edit) {
  const bytes = readFileSync(path);
  edit(bytes);
  writeFileSync(path, bytes);
}

const flip = (path, placeOf) => change(path, (bytes) => (bytes[placeOf(bytes)] ^= 0x10));
const halve = (path) => truncateSync(path, Math.floor(statSync(path).size / 2));

function expectRefusal(original, spoil, message) {
  const folder = copyOf(original);
  spoil(join(folder, 'weir.db'));
  const before = filesOf(folder);
  expect(() => new SqliteStore(folder)).toThrow(StoreRefusal);
  expect(() => new SqliteStore(folder)).toThrow(message);
  expect(filesOf(folder)).toEqual(before);
}

async function rowsOf(folder) {
  const store = new SqliteStore(folder);
  const rows = [];
  for await (const { row } of store.log('sessions')) {
    rows.push(row);
  }
  const ends = await store.ledgers(ledger.owner);
  await store.close();
  return { rows, end: ends.get(ledger.name) };
}

describe.each(['stopped', 'killed'])('the store of an engine that was %s', (original) => {
  it('opens whole', async () => {
    const rows = Array.from({ length: ROWS }, (_, index) => index + 1);
    expect(await rowsOf(copyOf(original))).toEqual({ rows, end: ROWS });
  });

  it.each([
    ['cut short', halve],
    ['empty', (path) => truncateSync(path, 0)],
    ['missing', (path) => rmSync(path)],
    ['not SQLite', (path) => writeFileSync(path, 'customer,units\n'.repeat(5000))],
    ['changed within a value', (path) => flip(path, (bytes) => bytes.lastIndexOf('row 7 '))],
  ])('is refused untouched if it is %s', (_, spoil) => expectRefusal(original, spoil, /is damaged/));
});

it.each([
  ['cut short', halve],
  ['changed', (path) => flip(path, (bytes) => bytes.length >> 1)],
  ['changed in its header', (path) => flip(path, () => 20)],
  ['removed', (path) => rmSync(path)],
])('refuses a store whose write-ahead log is %s, rather than lose commits', (_, spoil) =>
  expectRefusal('killed', (path) => spoil(`${path}-wal`), /lacks its last \d+ commits/)
);

it("refuses a store with a change in a row's key, which no checksum covers", () =>
  expectRefusal('stopped', (path) => flip(path, (bytes) => bytes.lastIndexOf('sessions')), /is damaged/));

it('refuses a store from a newer version', () =>
  expectRefusal(
    'stopped',
    (path) => change(path, (bytes) => bytes.writeUInt32BE(FORMAT_VERSION + 1, USER_VERSION_AT)),
    /from a newer Weir/
  ));

it("refuses another program's database", () =>
  expectRefusal('stopped', (path) => flip(path, (bytes) => bytes.indexOf('Weir')), /is not a Weir store/));
