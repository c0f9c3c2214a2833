import { S, TestEngine, solutionOf, summing } from '../../testing/test-engine';

async function holding(settings = {}) {
  const engine = await TestEngine.running([summing(settings)]);
  await engine.send({ k: 'A', v: 5, u: 'x' });
  return engine;
}

test('an edit elsewhere keeps every session', async () => {
  const engine = await holding();
  await engine.ok('PUT', S, solutionOf([{ filter: 'v > 0' }, summing()], {}, { name: 'other' }));
  await engine.send({ k: 'A', v: 7 });
  await engine.restart();
  await engine.act('flush');
  expect(await engine.results()).toMatchObject([{ sum: 12 }]);
});

test('values are matched by name, so they can be added, removed and reordered', async () => {
  const users = { op: 'distinct', field: 'u' };
  const engine = await holding({ values: { gone: { op: 'mode', field: 'v' }, users } });
  const values = { top: { op: 'max', field: 'v' }, users, sum: { op: 'sum', field: 'v' } };
  await engine.ok('PUT', `${S}?allowLoss=true`, solutionOf([{ aggregate: { groupBy: 'k', values } }]));
  await engine.restart();
  await engine.send({ k: 'A', v: 2, u: 'y' });
  expect((await engine.sessions())[0].values).toEqual({ top: null, users: 2, sum: 7 });
});

test('a new close rule applies to open sessions', async () => {
  const engine = await holding();
  await engine.ok('PUT', S, solutionOf([summing({ close: { maxAge: '1m' } })]));
  await engine.pass('1m');
  expect(await engine.results()).toMatchObject([{ sum: 5 }]);
});

test.each([
  ['its groupBy changed', solutionOf([summing({ groupBy: 'u' })])],
  ['its period changed', solutionOf([summing({ period: '1h' })])],
  ['its time.field changed', solutionOf([summing()], { time: { field: 't' } })],
  ['its values.sum changed', solutionOf([{ aggregate: { groupBy: 'k', values: { sum: { op: 'max', field: 'v' } } } }])],
  ['it is removed', solutionOf([{ window: { type: 'count', size: 2 } }])],
  ['it is removed', { name: 'test' }],
])('open sessions block an edit when %s', async (cause, edited) => {
  const engine = await holding();
  expect((await engine.call('PUT', S, edited)).body).toMatchObject({
    status: 409,
    detail: expect.stringContaining(cause),
    aggregators: [{ stream: 's', function: 'f', sessions: 1 }],
  });
  await engine.act('flush');
  expect((await engine.call('PUT', `${S}?allowLoss=true`, edited)).status).toBe(200);
});

test('a solution can be deleted only without sessions, and a new one of its name starts empty', async () => {
  const engine = await holding();
  expect((await engine.call('DELETE', S)).body).toMatchObject({ status: 409, aggregators: [{ sessions: 1 }] });
  await engine.act('flush');
  const [{ meta }] = await engine.results();
  await engine.ok('DELETE', S);
  await engine.restart();
  expect((await engine.call('GET', S)).status).toBe(404);
  await engine.ok('PUT', S, solutionOf([summing()]));
  await engine.send({ k: 'A', v: 1 });
  expect(await engine.results()).toEqual([]);
  expect((await engine.sessions())[0].id).not.toBe(meta.id);
});

test('of two people who edit the same revision, the second gets a conflict', async () => {
  const engine = await TestEngine.start();
  const save = (comment, headers) => engine.call('PUT', S, `# ${comment}\nname: test\n`, headers);
  const etag = (await save('new', { 'if-none-match': '*' })).headers.get('etag');
  expect((await save('again', { 'if-none-match': '*' })).status).toBe(412);
  expect((await save('one', { 'if-match': etag })).status).toBe(200);
  expect((await save('other', { 'if-match': etag })).status).toBe(412);
  expect(await engine.ok('GET', `${S}/source`)).toMatchObject({ revision: 2, yaml: '# one\nname: test\n' });
});

test('only an Admin saves or tries a changed script', async () => {
  const script = (code) => ({ script: { code: `function onEvent() { ${code} }` } });
  const engine = await TestEngine.running([script('')]);
  const editor = { 'x-weir-role': 'Editor' };
  const changed = solutionOf([script('1')]);
  const trial = { definition: JSON.stringify(changed), stream: 's', sample: '{}', format: 'json' };
  expect((await engine.call('PUT', S, changed, editor)).status).toBe(403);
  expect((await engine.call('POST', '/v1/try', trial, editor)).status).toBe(403);
  expect((await engine.call('PUT', S, solutionOf([{ filter: true }, script('')]), editor)).status).toBe(200);
});

test("trying a draft shows each function's output, and stores nothing", async () => {
  const engine = await TestEngine.start();
  const definition = JSON.stringify(solutionOf([{ require: 'v > 0' }, summing()]));
  expect(
    await engine.ok('POST', '/v1/try', { definition, stream: 's', sample: 'k,v\nA,1\nA,-1\nA,2', format: 'csv' })
  ).toMatchObject({
    errors: [{ line: 3, function: 'f0' }],
    fields: ['k', 'v'],
    streams: [{ functions: [{ outputs: 2, events: { rejected: 1 } }, { shown: [{ k: 'A', sum: 3 }] }] }],
  });
  expect(await engine.ok('GET', '/v1/solutions')).toEqual({ items: [], next: null });
});
