import { readFileSync } from 'node:fs';

import { parse } from 'yaml';

import { serveEngine } from '../processes/testing/engine';

import { expectPublishedTotals, totalsOf } from './testing/census';
import { dataFile, definitionFile } from './testing/ways';

const CENSUS = '/v1/solutions/census';

test("taking STATE out of the county's key is refused, and the nation keeps its people", async () => {
  const definition = parse(readFileSync(definitionFile('counties'), 'utf8'));
  const engine = await serveEngine();
  const save = (json) => engine.client.call('PUT', CENSUS, { json });
  await save(definition);
  expect(await engine.weir(['send', 'census', dataFile('counties')])).toMatchObject({ code: 0 });

  const slip = structuredClone(definition);
  slip.topologies[0].levels[0].key = 'COUNTY';
  await expect(save(slip)).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining('2,818 leaves of population/county'),
  });

  await save(definition);
  await engine.restart();
  expectPublishedTotals(await totalsOf(engine));
  await engine.kill();
});
