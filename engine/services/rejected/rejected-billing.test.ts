import { join } from 'node:path';

import { TestEngine } from '../../testing/test-engine';

const ROOT = join(__dirname, '../../..');

describe('the billing example', () => {
  const USAGE = '/v1/solutions/billing/streams/usage';
  const record = { id: 'a', customer: 'alder-freight', units: 12, ts: '2024-06-01T11:00:00Z' };

  async function start() {
    const engine = await TestEngine.start({ solutionsDir: join(ROOT, 'provisioning/solutions') });
    return {
      send: (changes) => engine.ok('POST', `${USAGE}/events`, { ...record, ...changes }),
      mend: (changes) => engine.ok('POST', `${USAGE}/rejected/resend`, { ids: [1], event: { ...record, ...changes } }),
      async billed() {
        expect(await engine.ok('GET', `${USAGE}/rejected`)).toMatchObject({ items: [], waiting: 0 });
        const { items } = await engine.ok('GET', `${USAGE}/functions/monthly/sessions`);
        return items.map(({ start, values }) => [start.slice(0, 7), values.units]);
      },
    };
  }

  test('bills a corrected retry', async () => {
    const { send, billed } = await start();
    expect(await send({ units: '12 kWh' })).toMatchObject({ rejected: 1 });
    await send({});
    expect(await billed()).toEqual([['2024-06', 12]]);
  });

  test('bills a mended record in the month that was typed', async () => {
    const { send, mend, billed } = await start();
    await send({ units: -12, ts: '2022-12-10T00:00:00Z' });
    await mend({ ts: '2023-12-10T00:00:00Z' });
    expect(await billed()).toEqual([['2023-12', 12]]);
  });

  test('bills a record once when its producer sends the id that was typed', async () => {
    const { send, mend, billed } = await start();
    await send({ id: 'tmp-9', units: -100 });
    await mend({ id: 'real-9', units: 100 });
    expect(await send({ id: 'real-9', units: 100 })).toMatchObject({ duplicates: 1 });
    expect(await billed()).toEqual([['2024-06', 100]]);
  });
});
