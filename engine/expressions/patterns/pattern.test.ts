import fc from 'fast-check';
import { RE2JS } from 're2js';

import { SEEDED } from '../../values/testing/arbitraries';

import { Pattern } from './pattern';
import { anyPattern, anyText } from './testing/arbitraries';

function expectAsRe2(source, texts) {
  const [pattern, oracle] = [new Pattern({ constant: source }), RE2JS.compile(source)];
  const expected = texts.map((text) => {
    const matcher = oracle.matcher(text);
    return matcher.find() ? [true, matcher.group(Math.min(1, matcher.groupCount()))] : [false, null];
  });
  expect(texts.map((text) => [pattern.occursIn(text), pattern.extractFrom(text)])).toEqual(expected);
}

it('finds what RE2JS finds', () => {
  fc.assert(fc.property(anyPattern, fc.array(anyText, { minLength: 10 }), expectAsRe2), { ...SEEDED, numRuns: 600 });
});

it.each(
  [
    ['too many states', '(a[ab]{12})$', fc.sample(fc.stringMatching(/^[ab]{40}$/), { ...SEEDED, numRuns: 200 })],
    ['too many kinds of character', 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_=(.)'],
    ['a long text', '(a+)+(b)$', ['a'.repeat(5000), `${'a'.repeat(5000)}b`, `${'a'.repeat(1000)}!`]],
    ['half a surrogate pair', '^(.)x', ['\ud800x', '\ufffdx']],
  ].map(([name, source, texts = [source, source.slice(1)]]) => [name, source, texts])
)('still does with %s', (_, source, texts) => expectAsRe2(source, texts));
