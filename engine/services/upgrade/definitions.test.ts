import { YamlSource } from '../../formats/yaml-source';

import { keepingMeaning } from './definitions';

const migrated = (text) => keepingMeaning({ text, source: new YamlSource(text).data });
const HOOK = "webhook: { url: 'http://127.0.0.1:9/' }";
const head = (outputs) => `name: a # Kept.\nstreams:\n  - name: s\n    outputs:${outputs}\n`;

test.each([
  ['a block', head(`\n      - name: o # Also.\n        «send: difference\n        »${HOOK}`)],
  [
    'Windows line ends',
    head(`\n      - name: o\n        «send: difference\n        »${HOOK}`).replaceAll('\n', '\r\n'),
  ],
  ['flow', head(` [{ name: o, «send: difference, »${HOOK} }, { ${HOOK}, «send: difference, »name: p }]`)],
  ['JSON', '{"name":"a","streams":[{"name":"s","outputs":[{"name":"o",«"send": "difference", »"mqtt":{}}]}]}'],
  [
    'an alias',
    `${head(` &all [&one { name: o, «send: difference, »${HOOK} }]`)}  - { name: t, outputs: *all }\n  - { name: u, outputs: [*one] }`,
  ],
  ['no output', 'name: a # Kept.\nstreams: [{ name: s }]'],
])('the text keeps its form with %s', (_, marked) => {
  const expected = marked.replace(/[«»]/g, '');
  expect(migrated(marked.replace(/«[^»]*»/g, ''))).toEqual({ text: expected, source: new YamlSource(expected).data });
});

test('a text whose outputs come by a merge key is written afresh', () => {
  const { text, source } = migrated(`name: a\nstreams: [{ name: s, <<: { outputs: [{ name: o, ${HOOK} }] } }]`);
  expect(new YamlSource(text).data).toEqual(source);
  expect(source.streams[0].outputs).toMatchObject([{ name: 'o', send: 'difference' }]);
});
