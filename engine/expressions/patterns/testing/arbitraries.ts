import fc from 'fast-check';

const ATOMS = String.raw`a b a b K ü € 😀 . \d \w \s [^a] [a-c] \pL ^ $ \b \B \n \A \z`.split(' ');
const REPEATS = ['*', '+', '?', '*?', '+?', '??', '{2}', '{0,2}'];

const { body } = fc.letrec((tie) => ({
  body: fc.oneof(
    { maxDepth: 5, depthSize: 'large' },
    fc.constantFrom(...ATOMS),
    fc.array(tie('body'), { maxLength: 3 }).map((parts) => parts.join('')),
    fc.tuple(tie('body'), tie('body')).map((parts) => parts.join('|')),
    fc
      .tuple(fc.constantFrom('(', '(?:'), tie('body'), fc.constantFrom('', ...REPEATS))
      .map(([opening, inner, repeat]) => `${opening}${inner})${repeat}`)
  ),
}));

export const anyPattern = fc
  .tuple(fc.constantFrom('', '', '(?i)', '(?m)', '(?s)', '(?U)'), body)
  .map((parts) => parts.join(''));

export const anyText = fc.string({ unit: fc.constantFrom(...'aaabbAk1 \nüÜ€😀\u212a'), maxLength: 8 });
