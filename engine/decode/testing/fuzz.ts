import { parseArgs } from 'node:util';

import { fuzz, PROPERTIES } from './properties';

const { values } = parseArgs({
  options: { minutes: { type: 'string', default: '1' }, from: { type: 'string', default: `${Date.now() % 1e9}` } },
});

const endMs = Date.now() + Number(values.minutes) * 60_000;
const from = Number(values.from);
let seed = from;
do {
  Object.keys(PROPERTIES).forEach((name) => fuzz(name, seed));
  seed++;
} while (Date.now() < endMs);
console.log(`All ${seed - from} seeds from ${from} passed`);
