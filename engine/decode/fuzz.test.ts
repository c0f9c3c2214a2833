import { fuzz, PROPERTIES } from './testing/properties';

test.each(Object.keys(PROPERTIES))('%s', (name) => {
  expect(() => Array.from({ length: 500 }, (_, seed) => fuzz(name, seed))).not.toThrow();
});
