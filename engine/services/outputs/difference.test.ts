import { parseJson, stringifyJson } from '../../values/json';

import { differenceOf, totalBefore } from './difference';

function sent(values: string, previous: string, meta = {}) {
  const result = { ...parseJson(values), meta: { count: 5, previous: parseJson(previous), previousCount: 3, ...meta } };
  return differenceOf(result, totalBefore(result));
}

test.each([
  ['exact decimals', '{"v":0.3}', '{"v":0.1}', '{"v":0.2}'],
  ['long numbers', '{"v":12345678901234567890.3}', '{"v":0.1}', '{"v":12345678901234567890.2}'],
  [
    'a long number shown as text',
    '{"a":"11.11111111111111122","b":25}',
    '{"a":25,"b":"11.11111111111111122"}',
    '{"a":-13.88888888888888878,"b":13.88888888888888878}',
  ],
  ['a long round number', '{"v":"10000000000000000"}', '{"v":1}', '{"v":9999999999999999}'],
  ['a long id', '{"v":"89014103211118510721"}', '{"v":"89014103211118510721"}', '{"v":"89014103211118510721"}'],
  ['no change', '{"v":7}', '{"v":7}', '{"v":0}'],
  ['null on either side', '{"a":null,"b":2,"c":null}', '{"a":5,"b":null,"c":null}', '{"a":-5,"b":2,"c":null}'],
  ['a group that is a number', '{"k":7,"v":3}', '{"v":1}', '{"k":7,"v":2}'],
  ['texts and truth', '{"a":"12","b":true}', '{"a":"10","b":false}', '{"a":"12","b":true}'],
  ['a field that is gone', '{"new":3}', '{"old":2,"note":"x"}', '{"new":3,"old":-2}'],
  [
    'nested numbers',
    '{"a":{"b":3,"c":"x"},"l":[2,"y"]}',
    '{"a":{"b":1},"l":[1,"x",4]}',
    '{"a":{"b":2,"c":"x"},"l":[1,"y",-4]}',
  ],
  [
    'an object that is now null',
    '{"a":null,"t":null}',
    '{"a":{"b":1,"c":"x"},"t":{"c":"x"}}',
    '{"a":{"b":-1},"t":null}',
  ],
  ['names of the prototype', '{"v":1}', '{"constructor":2}', '{"v":1,"constructor":-2}'],
])('a difference with %s', (_, values, previous, expected) => {
  const { meta, ...difference } = sent(values, previous);
  expect([stringifyJson(difference), meta.count, stringifyJson(meta.previous)]).toEqual([expected, 2, previous]);
});

test('a withdrawal takes back all that was sent', () => {
  expect(sent('{"k":"a","v":null}', '{"v":4}', { withdrawn: true })).toMatchObject({
    k: 'a',
    v: -4,
    meta: { count: -3 },
  });
});
