import { readFileSync } from 'node:fs';

import { parse } from 'yaml';

import { jsonLines } from '../processes/testing/command';
import { serveEngine } from '../processes/testing/engine';

import { dataFile, definitionFile, exactSum, WAYS } from './testing/ways';

const COST = '20.52022672899';

test.each(WAYS)('the cost of each account adds up to the last digit, through %s', async (_, through) => {
  // The file fits one request.
  const { code, stderr, results } = await through({
    name: 'cloud-billing',
    solution: 'cloud',
    stream: 'charges',
    fatalRequest: 1,
  });

  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(results).toHaveLength(73);
  expect(new Set(results.map(({ SubAccountId }) => SubAccountId)).size).toBe(73);
  expect(exactSum(results.map(({ cost }) => cost))).toBe(COST);
});

test('a group field that was forgotten at the upload is added, and recomputing counts each charge once', async () => {
  const definition = parse(readFileSync(definitionFile('cloud-billing'), 'utf8'));
  const [charges] = definition.streams;
  const engine = await serveEngine();
  const save = () => engine.client.call('PUT', '/v1/solutions/cloud', { json: definition });
  const read = async () => jsonLines((await engine.weir(['results', 'cloud'])).stdout);
  charges.keepEvents = '400d';
  await save();
  expect(await engine.weir(['send', 'cloud', dataFile('cloud-billing'), '--backfill'])).toMatchObject({ code: 0 });

  charges.functions[1].aggregate.groupBy.push('ServiceName');
  await save();
  const recompute = ['recompute', 'cloud', '--from', '2024-01-01', '--to', '2025-01-01'];
  expect(await engine.weir(recompute)).toMatchObject({ code: 0 });
  expect(await read()).toHaveLength(73);
  expect(await engine.weir([...recompute, '--apply'])).toMatchObject({ code: 0 });

  const results = await read();
  expect(results).toHaveLength(220);
  expect(new Set(results.map(({ SubAccountId, ServiceName }) => `${SubAccountId} ${ServiceName}`)).size).toBe(220);
  expect(exactSum(results.map(({ cost }) => cost))).toBe(COST);

  expect(await engine.weir([...recompute, '--apply'])).toMatchObject({ code: 0 });
  expect(await read()).toEqual(results);
});
