import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

describe('a provisioned solution', () => {
  let solutionsDir;
  const file = () => join(solutionsDir, 'test.yaml');
  const warnings = async (engine) => (await engine.ok('GET', '/v1/status')).warnings;

  beforeEach(() => {
    solutionsDir = mkdtempSync(join(tmpdir(), 'weir-solutions-'));
    writeFileSync(file(), JSON.stringify(solutionOf([summing()])));
  });

  afterEach(() => rmSync(solutionsDir, { recursive: true }));

  test('is read-only, but its sessions can be acted on and its tables come from files', async () => {
    mkdirSync(join(solutionsDir, 'test'));
    writeFileSync(join(solutionsDir, 'test', 'prices.csv'), 'k,price\nA,1');
    const engine = await TestEngine.start({ solutionsDir });
    expect((await engine.call('PUT', S, solutionOf([]))).status).toBe(409);
    expect((await engine.call('DELETE', S)).status).toBe(409);
    await engine.send({ k: 'A', v: 1 });
    expect(await engine.act('timeout', {}, { timeoutAt: at(9) })).toMatchObject({ affected: 1 });
    expect(await engine.items('/tables/prices')).toEqual([{ k: 'A', price: 1 }]);
    await engine.restart();
    expect(await engine.ok('GET', `${S}/source`)).toMatchObject({ revision: 1, provisioned: true });
    expect(await warnings(engine)).toEqual([]);
  });

  test.each([
    ['wrong', () => writeFileSync(file(), 'name: test\nstraems: []'), 'line 2'],
    ['in conflict', () => writeFileSync(file(), 'name: test'), '1 open session'],
    ['removed', () => rmSync(file()), 'no longer provisioned'],
  ])('keeps running when its file is %s', async (_, change, cause) => {
    const engine = await TestEngine.start({ solutionsDir });
    await engine.send({ k: 'A', v: 1 });
    change();
    await engine.restart();
    await engine.send({ k: 'A', v: 2 });
    expect(await engine.sessions()).toMatchObject([{ values: { sum: 3 } }]);
    expect(await warnings(engine)).toEqual([expect.stringContaining(cause)]);
  });

  test('belongs to the organisation that it names', async () => {
    writeFileSync(file(), 'name: test\norg: 2');
    const engine = await TestEngine.start({ solutionsDir });
    const { token } = await engine.ok('POST', '/v1/tokens', { name: 'two', role: 'Viewer', org: 2 });
    expect((await engine.call('GET', S)).status).toBe(404);
    expect((await engine.call('GET', S, undefined, { authorization: `Bearer ${token}` })).status).toBe(200);
  });

  /** The engine looks at the folder once for each second that passes. */
  async function until(engine, isSo) {
    while (!(await isSo())) {
      await engine.pass('1s');
    }
  }
  const revisionIs = (engine, revision) => async () =>
    (await engine.call('GET', `${S}/source`)).body.revision === revision;
  const warns = (engine, text) => async () => (await warnings(engine)).join().includes(text);
  const write = (definition) => writeFileSync(file(), JSON.stringify(definition));

  test('follows its file and its tables with no restart, both in one commit', async () => {
    rmSync(file());
    const engine = await TestEngine.start({ solutionsDir });
    write(solutionOf([summing()]));
    await until(engine, revisionIs(engine, 1));
    await engine.send({ k: 'A', v: 1 });

    const prices = join(solutionsDir, 'test', 'prices.csv');
    mkdirSync(join(solutionsDir, 'test'));
    writeFileSync(prices, 'k,cost\nA,1');
    write(solutionOf([{ lookup: { table: 'prices', by: 'k', fields: 'v' } }, { name: 'renamed', ...summing() }]));
    await until(engine, warns(engine, 'no column "v"'));
    expect(await revisionIs(engine, 1)()).toBe(true);

    writeFileSync(prices, 'k,v\nA,10');
    await until(engine, async () => (await warnings(engine)).length === 0);
    await engine.send({ k: 'A' });
    expect(await engine.sessions('', 'renamed')).toMatchObject([{ values: { sum: 11 } }]);

    rmSync(file());
    await until(engine, warns(engine, 'no longer provisioned'));
  });

  test('is applied once the sessions that blocked it have gone', async () => {
    const engine = await TestEngine.start({ solutionsDir });
    await engine.send({ k: 'A', v: 1 });
    write(solutionOf([summing({ period: 'day' })]));
    await until(engine, warns(engine, '1 open session'));
    await engine.act('flush');
    await until(engine, revisionIs(engine, 2));
    expect(await engine.results()).toMatchObject([{ sum: 1 }]);
  });

  test('flushes and loses only what its file allows', async () => {
    write(solutionOf([{ name: 'once', deduplicate: {} }, summing()]));
    const engine = await TestEngine.start({ solutionsDir });
    await engine.send({ k: 'A', v: 1 });
    const edited = solutionOf([summing({ period: 'day' })]);
    write({ ...edited, provisioning: { flush: true, allowLoss: ['s/other'] } });
    await until(engine, warns(engine, '1 seen id of s/once'));
    expect(await engine.sessions()).toHaveLength(1);
    write({ ...edited, provisioning: { flush: true, allowLoss: ['s/once'] } });
    await until(engine, revisionIs(engine, 2));
    expect(await engine.results()).toMatchObject([{ sum: 1 }]);
  });
});
