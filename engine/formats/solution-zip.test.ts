import fc from 'fast-check';

import { rangesIn } from '../decode/containers/container';
import { Problem } from '../model/api/problem';

import { readSolutionZip } from './solution-zip';
import { zipOf } from './testing/zips';

const YAML = 'name: shop\n';
const CSV = 'product,price\ntea,2\n';
const MIB = 2 ** 20;

async function read(zip) {
  const { solutions, unread } = await readSolutionZip(rangesIn(Buffer.isBuffer(zip) ? zip : await zipOf(zip)));
  const shown = solutions.map(({ yaml, tables }) => [
    yaml,
    ...tables.map(({ name, format, bytes }) => [name, format, Buffer.from(bytes).toString()]),
  ]);
  return { shown, unread };
}

const replaced = (zip, from, to) => Buffer.from(zip.toString('latin1').replaceAll(from, to), 'latin1');

test.each([
  ['as it is exported', { 'shop.yaml': YAML, 'shop/prices.csv': CSV }],
  ['in wrapping folders', { 'a/': '', 'a/shop/shop.yaml': YAML, 'a/shop/shop/prices.csv': CSV }],
  [
    'from Finder',
    {
      'shop/.DS_Store': '\0',
      '__MACOSX/shop/._shop.yaml': '\0',
      '__MACOSX/._shop': '\0',
      'shop/shop.yaml': YAML,
      'shop/shop/prices.csv': CSV,
      'shop/shop/._prices.csv': '\0',
    },
  ],
  [
    'from Explorer',
    {
      'Shop.YML': `\uFEFF${YAML.replace('\n', '\r\n')}`,
      'shop/prices.CSV': CSV,
      'shop/~$prices.xlsx': '',
      'shop/Thumbs.db': '',
      'desktop.ini': '',
    },
  ],
  ['from a repository', { '.github/ci.yml': '', 'solutions/shop.yaml': YAML, 'solutions/shop/prices.csv': CSV }],
])('reads a zip %s', async (_, files) => {
  expect(await read(files)).toEqual({ shown: [[YAML, ['prices', 'csv', CSV]]], unread: [] });
});

test("reads PowerShell's backslashes", async () => {
  const zip = replaced(await zipOf({ 'shop.yaml': YAML, 'shop/prices.csv': CSV }), 'shop/prices', 'shop\\prices');
  expect((await read(zip)).shown).toEqual([[YAML, ['prices', 'csv', CSV]]]);
});

test("reads Finder's accents, which are two characters in UTF-8 that is not declared", async () => {
  const undeclared = await zipOf({ 'shop.yaml': YAML, 'shop/pre\u0302ts.csv': CSV }, { compress: false });
  for (const [signature, flagsAt] of [
    ['PK\x01\x02', 9],
    ['PK\x03\x04', 7],
  ] as const) {
    for (let at = undeclared.indexOf(signature); at >= 0; at = undeclared.indexOf(signature, at + 1)) {
      undeclared[at + flagsAt] = 0;
    }
  }
  expect((await read(undeclared)).shown).toEqual([[YAML, ['prêts', 'csv', CSV]]]);
});

test('gives each solution its own tables, and lists what it leaves out', async () => {
  const files = { 'a.yaml': 'a', 'b.yaml': 'b', 'b/t.json': '[]', 'b/notes.md': '', 'prices.csv': CSV };
  expect(await read(files)).toEqual({
    shown: [['a'], ['b', ['t', 'json', '[]']]],
    unread: ['b/notes.md', 'prices.csv'],
  });
});

test.each([
  [{ 'prices.csv': CSV }, 'The zip holds no definition'],
  [{ 's.yaml': YAML, 's/t.csv': CSV, 's/t.json': '[]' }, 's/t.csv and s/t.json both hold the table "t"'],
  [{ 's.yaml': YAML, 's/t (1).csv': CSV }, 's/t (1).csv cannot name a table'],
  [{ 's.yaml': Buffer.from([0xff, 0x41]) }, 's.yaml: The file is not valid UTF-8'],
  [{ 's.yaml': ' '.repeat(MIB) }, 's.yaml is too large'],
  [Buffer.from(YAML), 'The zip is damaged'],
  [Object.fromEntries(Array.from({ length: 2001 }, (_, at) => [`${at}/`, ''])), 'at most 2,000 files'],
])('names what is wrong (%#)', async (files, message) => {
  await expect(read(files)).rejects.toThrow(message);
});

describe('an oversized zip', () => {
  test('is refused unread', async () => {
    await expect(readSolutionZip({ size: 49 * MIB, read: () => Promise.reject() })).rejects.toThrow('at most 48 MiB');
  });

  test('is refused by the sizes that it declares, and cannot get past by declaring less', async () => {
    const table = Buffer.alloc(16 * MIB, 'a');
    const many = { 's.yaml': YAML, 's/a.csv': table, 's/b.csv': table, 's/c.csv': table };
    await expect(read(many)).rejects.toThrow('The zip unpacks to 49 MiB');

    const zip = await zipOf({ 's.yaml': YAML, 's/t.csv': Buffer.alloc(17 * MIB, 'a') });
    await expect(read(zip)).rejects.toThrow('s/t.csv is too large: a table is at most 16 MiB');
    await expect(read(replaced(zip, '\0\0\x10\x01', '\0\x01\0\0'))).rejects.toThrow('s/t.csv is damaged');
  });
});

test('a damaged zip is refused, or gives the bytes that it had', async () => {
  const zip = await zipOf({ 'shop.yaml': YAML, 'shop/prices.csv': CSV });
  await fc.assert(
    fc.asyncProperty(fc.nat(zip.length - 1), fc.nat(255), async (at, byte) => {
      const outcome = await read(Buffer.from(zip).fill(byte, at, at + 1)).catch((error) => error);
      if (!(outcome instanceof Problem)) {
        const [[yaml, table = ['', '', CSV]]] = outcome.shown;
        expect([yaml, table[2]]).toEqual([YAML, CSV]);
      }
    }),
    { seed: 1, numRuns: 400 }
  );
});
