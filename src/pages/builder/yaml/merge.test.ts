import fc from 'fast-check';
import { parse } from 'yaml';

import { rewrite } from '../definition/document';

import { conflictsIn, mergeYaml } from './merge';

const text = (letters: string) => [...letters].map((letter) => `${letter}\n`).join('');
const merged = (...sides: [string, string, string]) => mergeYaml(...(sides.map(text) as typeof sides));

test.each([
  ['far apart', 'abcde', 'Abcde', 'abcdE', 'AbcdE'],
  ['on neighbouring lines', 'abc', 'aBc', 'abC', 'aBC'],
  ['interleaved', 'abcd', 'AbCd', 'aBcD', 'ABCD'],
  ['partly the same', 'abc', 'ABc', 'aBC', 'ABC'],
  ['an addition beside a change', 'abc', 'abxc', 'aBc', 'aBxc'],
  ['a removal beside a change', 'abcd', 'ad', 'abcD', 'aD'],
  ['the same addition', 'ab', 'Abx', 'abx', 'Abx'],
])('changes that are %s merge', (_, base, mine, theirs, expected) => {
  expect([merged(base, mine, theirs), merged(base, theirs, mine)]).toEqual([text(expected), text(expected)]);
});

test.each([
  ['one line', 'abc', 'aXc', 'aYc', 'X', 'Y'],
  ['a line that they removed', 'abc', 'aXc', 'ac', 'X', ''],
  ['additions in one place', 'ab', 'abX', 'abY', 'X', 'Y'],
  ['an addition to a part that they removed', 'abcd', 'abcXd', 'ad', 'bcX', ''],
])('changes of %s conflict, with both sides kept', (_, base, mine, theirs, ours, others) => {
  expect(conflictsIn(merged(base, mine, theirs))).toMatchObject([{ mine: text(ours), theirs: text(others) }]);
});

test('no line that either side wrote is lost, and changes in place on different lines never conflict', () => {
  const change = fc.constantFrom('keep', 'keep', 'change', 'remove', 'add');
  fc.assert(
    fc.property(fc.array(fc.tuple(change, change), { minLength: 1 }), (changes) => {
      const linesOf = (side) =>
        changes.flatMap((pair, at) => {
          const [old, own] = [`k${at}: 0`, `k${at}by${side}: 1`];
          return { keep: [old], change: [own], remove: [], add: [old, own] }[pair[side] ?? 'keep'];
        });
      const [base, mine, theirs] = [2, 0, 1].map((side) => `${['top: 0', ...linesOf(side)].join('\n')}\n`);
      const outcome = mergeYaml(base, mine, theirs);
      const written = [...linesOf(0), ...linesOf(1)].filter((line) => line.endsWith('1'));
      expect(outcome.split('\n')).toEqual(expect.arrayContaining(written));
      if (changes.every((pair) => pair.includes('keep') && !pair.includes('remove') && !pair.includes('add'))) {
        expect(conflictsIn(outcome)).toEqual([]);
      }
    }),
    { seed: 1, numRuns: 500 }
  );
});

test('line ends make no difference', () => {
  expect(mergeYaml('a\nb\n', 'A\r\nb\r\n', 'a\nB')).toBe('A\nB\n');
});

test("a drawer's save, which indents anew, merges with a draft", () => {
  const base = 'name: shop\nstreams:\n    -   name: sales\n        keepEvents: 1d # short\n        retention: 1d\n';
  const theirs = rewrite(base, (source) => ({ ...source, streams: [{ ...source.streams[0], retention: '9d' }] }));
  const outcome = mergeYaml(base, base.replace('1d # short', '5d # long'), theirs);
  expect(parse(outcome).streams).toEqual([{ name: 'sales', keepEvents: '5d', retention: '9d' }]);
  expect(outcome).toContain('# long');
});
