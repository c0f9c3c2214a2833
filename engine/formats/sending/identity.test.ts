import fc from 'fast-check';

import { fingerprintOf, looseRow } from './identity';
import { Sha256 } from './sha256';
import { Sha256 as BrowserSha256 } from './sha256.browser';

const text = fc.string({ unit: fc.constantFrom(...'ab1 ",;|.\t\n\u00a0\ufeffé😀', '\ud83d') });

test('a loose fingerprint is that of the loose row', () => {
  const property = fc.property(text, fc.nat(2 ** 30), (row, seed) => {
    expect(fingerprintOf(row, seed * 999, true)).toBe(fingerprintOf(looseRow(row), seed * 999));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test('fingerprints are those that engines have stored', () => {
  expect([fingerprintOf('Zoë,1.5'), fingerprintOf('"Zoë"; 1,5 ', 2 ** 47 + 5, true)]).toEqual([
    251369897519426, 41417984855317,
  ]);
});

test('a browser works out the same digests', () => {
  const property = fc.property(text, fc.uint8Array(), text, (first, bytes, more) => {
    const [node, browser] = [new Sha256(), new BrowserSha256()].map((hash) => {
      hash.update(first);
      hash.update(bytes);
      return [hash.hex(more), hash.hex()];
    });
    expect(browser).toEqual(node);
  });
  fc.assert(property, { seed: 3 });
});
