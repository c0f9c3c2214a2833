import { between, points } from '../../query/testing/asking';
import { S, TestEngine, at, solutionOf, summing } from '../../testing/test-engine';

const sessionsOf = (engine) =>
  points(engine, { queryType: 'metrics', mode: 'history', metrics: ['activeSessions'] }, between(at(60), at(61)));

async function sampled() {
  const engine = await TestEngine.running([summing()]);
  await engine.send({ k: 'A' });
  await engine.pass('1m');
  await engine.pass('5m');
  return engine;
}

test('history follows a renamed stream and function, and is not lent to a new one of the old name', async () => {
  const engine = await sampled();
  const renamed = { name: 'usage', renamedFrom: 's', functions: [{ name: 'total', renamedFrom: 'f', ...summing() }] };
  await engine.ok('PUT', S, solutionOf([summing({ period: 'day' })], {}, renamed));
  await engine.restart();
  expect(await sessionsOf(engine)).toEqual({ 'test usage total': [[at(60), 1]] });
});

test('history outlasts a clock that is years ahead for a while', async () => {
  const engine = await sampled();
  await engine.jump('3650d');
  await engine.pass('5m');
  await engine.jump('-3650d');
  expect(await sessionsOf(engine)).toEqual({ 'test s f': [[at(60), 1]] });
});
