import { S, TestEngine, summing } from '../../testing/test-engine';

async function exported(engine) {
  const { text } = await engine.call('GET', `${S}/streams/s/results/export?format=csv`);
  return text.trimEnd().split('\r\n');
}

test.each([
  ['a dotted and a nested name', [{ a: { b: 1 }, 'a.b': 2 }], ['a.b (2),a.b', '1,2']],
  ['the same, in two results', [{ 'a.b': 2 }, { a: { b: 1 } }], ['a.b,a.b (2)', '2,', ',1']],
  ['the same, further in', [{ a: { 'b.c': 1, b: { c: 2 } }, 'a.b.c': 3 }], ['a.b.c (2),a.b.c (3),a.b.c', '1,2,3']],
  ['a name like a numbered one', [{ 'a.b': 1, a: { b: 2 }, 'a.b (2)': 3 }], ['a.b,a.b (3),a.b (2)', '1,2,3']],
  ['names that escaping makes equal', [{ '=x': 1, "'=x": 2 }], [`"'=x",'=x (2)`, '1,2']],
  ['names that differ in case or spaces', [{ a: 1, A: 2, 'a ': 3 }], ['a,A,"a "', '1,2,3']],
  ['a field that is a value and an object', [{ a: 1 }, { a: { b: 2 } }, { a: {} }], ['a,a.b', '1,', ',2', '{},']],
])('a CSV export keeps every field, given %s', async (_, events, lines) => {
  const engine = await TestEngine.running([]);
  await engine.send(...events);
  expect(await exported(engine)).toEqual(lines);
});

test("a CSV export keeps a group's field that is named as part of meta", async () => {
  const engine = await TestEngine.running([summing({ groupBy: 'meta.id', close: { batchEnd: true } })]);
  await engine.send({ meta: { id: 'device-7' }, v: 1 });
  const [names, cells] = (await exported(engine)).map((line) => line.split(','));
  const [{ meta }] = await engine.results();

  expect(cells[names.indexOf('meta.id (2)')]).toBe('device-7');
  expect(cells[names.indexOf('meta.id')]).toBe(meta.id);
});

test('a CSV export has a column for a field that first appears on a later page', async () => {
  const engine = await TestEngine.running([]);
  await engine.send(...Array(5001).fill({ 'a.b': 1 }), { a: { b: 2 } });
  const lines = await exported(engine);
  expect([lines[0], lines[1], lines.at(-1)]).toEqual(['a.b,a.b (2)', '1,', ',2']);
});
