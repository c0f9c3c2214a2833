import { HttpResponse } from 'msw';

import { answer, problem } from '../testing/server';

import { stringifyJson } from './json';
import { request } from './request';

test('numbers keep every digit on the way in and out', async () => {
  const text = '{"id":9007199254740993,"sum":0.1000000000000000055511151231257827,"tiny":0.0000001,"plain":7.5}';
  const seen = answer('query', HttpResponse.text(text));

  const first = await request('/v1/query', { method: 'POST', json: {} });
  await request('/v1/query', { method: 'POST', json: first });

  expect(first).toMatchObject({ plain: 7.5 });
  expect(stringifyJson(first)).toBe(text);
  expect(seen[1].text).toBe(text);
});

test('a problem document becomes an error with its details', async () => {
  const errors = [{ line: 2, column: 1, path: 'streams', message: 'expected a list' }];
  answer('status', problem(400, 'The definition is wrong', { errors }));

  await expect(request('/v1/status')).rejects.toMatchObject({
    status: 400,
    message: 'The definition is wrong',
    errors,
    engineIsDown: false,
  });
});

test.each([
  ['Grafana', HttpResponse.json({ message: 'Shutting down' }, { status: 503 }), 'Shutting down'],
  [
    'a proxy',
    HttpResponse.html('<h1>Bad gateway</h1>', { status: 502 }),
    'The answer had status 502, and gave no reason.',
  ],
  [
    'the backend',
    HttpResponse.json({ message: 'Plugin unavailable' }, { status: 500 }),
    "Weir's backend is not running. Grafana's log says why.",
  ],
  ['the body', HttpResponse.text('{"version":'), 'The answer was cut off, or is not JSON.'],
  ['the network', HttpResponse.error(), 'Grafana did not answer.'],
])('a failure of %s means that the engine is down', async (_, response, message) => {
  answer('status', response);

  await expect(request('/v1/status')).rejects.toMatchObject({ message, engineIsDown: true, mayBeDone: true });
});
