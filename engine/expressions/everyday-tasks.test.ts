import { ON_EVENT_TIME, S, TestEngine } from '../testing/test-engine';

async function resultsOf(functions, csv, stream = ON_EVENT_TIME) {
  const engine = await TestEngine.running(functions, stream);
  const { warnings = [] } = await engine.ok('POST', `${S}/streams/s/events`, csv, { 'content-type': 'text/csv' });
  expect(warnings).toEqual([]);
  await engine.act('flush');
  return engine.results();
}

test('the mean of the directions 340 and 20 is north', async () => {
  const values = {
    x: { op: 'sum', field: 'x' },
    y: { op: 'sum', field: 'y' },
    mean: { formula: '(round(degrees(atan2(y, x))) + 360) % 360' },
  };
  const functions = [{ map: { x: 'cos(radians(d))', y: 'sin(radians(d))' } }, { aggregate: { values } }];
  expect(await resultsOf(functions, 'd\n340\n20', {})).toMatchObject([{ mean: 0 }]);
});

test('events are grouped by a part of the JSON in a cell', async () => {
  const aggregate = { groupBy: 'tags.team', values: { cost: { op: 'sum', field: 'cost' } } };
  const csv = 'cost,tags\n1,"{""team"": ""web""}"\n2,"{""team"": ""data""}"\n4,"{""team"": ""web""}"';
  expect(await resultsOf([{ map: { tags: 'json(tags)' } }, { aggregate }], csv, {})).toMatchObject([
    { 'tags.team': 'web', cost: 5 },
    { 'tags.team': 'data', cost: 2 },
  ]);
});

test('a session lasts from its first time to its last', async () => {
  const values = {
    began: { op: 'first', field: 't' },
    ended: { op: 'last', field: 't' },
    seconds: { formula: 'secondsBetween(began, ended)' },
  };
  const csv = 't,type\n2024-05-01T10:00:00+02:00,start\n2024-05-01T08:00:04Z,stop';
  const aggregate = { values, close: { when: 'event.type == "stop"' } };
  expect(await resultsOf([{ aggregate }], csv)).toMatchObject([{ seconds: 4 }]);
});

test('a map makes the time, which the events are then not said to lack', async () => {
  const functions = [{ map: { t: 'addTime(sent, -delay)' } }, { aggregate: { period: 'day' } }];
  expect(await resultsOf(functions, 'sent,delay\n2024-05-02 00:00:05,10')).toMatchObject([
    { meta: { start: '2024-05-01T00:00:00.000Z' } },
  ]);
});
