import { Random } from '../../../tests/simulation/random';

import { damaged } from './checks';

const KEYS = [
  'a',
  'b',
  'c',
  'a.b',
  'b.c',
  'a.b.c',
  '',
  'é',
  '__proto__',
  'constructor',
  'a"',
  'a long key, 1 of 2 alike',
  'a long key, 2 of 2 alike',
];
const FIELDS = [...KEYS, 'a.a', 'a.', 'c.__proto__', 'a.b.é', 'a.0', 'c.length'];
const CHARACTERS = [...'abc 01"\\/{}[],:\n\t\0\x7fé€😀\u2028\ufeff', 'a run of plain text'];
const ALPHABET = [...'"\\{}[],: \t\n\r01-+.eEuntf\0\x1fé\u00a0\ufeff'];
const NUMBERS = [
  '0',
  '-0',
  '0.0',
  '1e400',
  '1e-400',
  '1E+2',
  '999999999999999',
  '1000000000000000',
  '9007199254740993',
  '0.30000000000000004',
  `0.${'0'.repeat(21)}1`,
  `0.${'0'.repeat(22)}1`,
];

export const randomFields = (random) => random.list(0, 8, () => random.pick(FIELDS));

function stringOf(random, text) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const written = [...text].map((character) =>
    random.chance(4) ? character.split('').map(escaped).join('') : JSON.stringify(character).slice(1, -1)
  );
  return `"${written.join('')}"`;
}

function scalar(random) {
  const digits = (most) => random.list(1, most, () => random.below(10)).join('');
  const whole = random.chance(30)
    ? '0'
    : `${1 + random.below(9)}${random.chance(50) ? digits(random.pick([3, 18])) : ''}`;
  const fraction = random.chance(50) ? `.${digits(random.pick([3, 18]))}` : '';
  const exponent = random.chance(10) ? `${random.pick(['e', 'E-', 'e+'])}${digits(2)}` : '';
  const makers = [
    () => `${random.pick(['', '-'])}${whole}${fraction}${exponent}`,
    () => stringOf(random, random.list(0, 6, () => random.pick(CHARACTERS)).join('')),
    () => random.pick(['true', 'false', 'null', '"\\ud800"', '"\\/"', ...NUMBERS]),
  ];
  return random.pick(makers)();
}

/** `shape` chooses keys, nesting and spacing, so that records can have one layout and other values. */
function valueOf(shape, random, spaces, depth) {
  const space = () => (shape.chance(20) ? shape.pick(spaces) : '');
  const inner = () => `${space()}${valueOf(shape, random, spaces, depth + 1)}${space()}`;
  const kind = depth === 0 ? 'object' : shape.weighted({ object: 4 - depth, list: Number(depth < 4), scalar: 5 });
  if (kind === 'object') {
    const members = shape.list(0, 5, () => `${space()}${stringOf(shape, shape.pick(KEYS))}${space()}:${inner()}`);
    return `{${members.join(',')}${space()}}`;
  }
  if (kind === 'list') {
    return `[${shape.list(0, 3, inner).join(',')}${space()}]`;
  }
  const nesting = random.chance(1) ? 61 + random.below(4) : 0;
  return `${'['.repeat(nesting)}${scalar(random)}${']'.repeat(nesting)}`;
}

/** Objects in a few layouts, with any order, spacing, escapes and repeats of keys. */
export function randomObjects(random, spaces) {
  const layouts = random.list(1, 3, () => random.below(2 ** 30));
  return random.list(0, 8, () => valueOf(new Random(random.pick(layouts)), random, spaces, 0));
}

export const maybeDamaged = (random, percent, text) =>
  random.chance(percent) ? damaged(random, text, ALPHABET) : text;
