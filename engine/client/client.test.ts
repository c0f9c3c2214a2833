import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';

import { ENGINE_HEADER } from '../model/api/access';
import { stringifyJson } from '../values/json';

import { EngineClient } from './client';
import { EngineUnreachable } from './connection';

const AS_ENGINE = { [ENGINE_HEADER]: '1' };

let cleanUps = [];
afterEach(async () => {
  await Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  cleanUps = [];
});

/** A server that answers as the test says, and a client of it. */
async function serve(answer, { socketPath, basePath = '', timeoutMs } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(response);
  });
  await once(server.listen(socketPath ?? { host: '127.0.0.1', port: 0 }), 'listening');
  const address = socketPath
    ? { socketPath }
    : { url: `http://localhost:${server.address().port}${basePath}`, token: 't0' };
  const client = new EngineClient(address, { timeoutMs });
  cleanUps.push(() => client.close().then(() => server.close()));
  return { client, requests, server };
}

const answering =
  (status, body, headers = AS_ENGINE) =>
  (response) =>
    response.writeHead(status, headers).end(body);

test('encodes names and queries, sends the token, and keeps every digit', async () => {
  const body = '{"items":[{"sum":0.12345678901234567890123}],"next":null}';
  const { client, requests } = await serve(answering(200, body), { basePath: '/weir/' });
  expect(stringifyJson(await client.results('a b', 'é/?', { group: '{"k":"&"}' }))).toBe(body);
  expect(requests[0]).toMatchObject({
    url: '/weir/v1/solutions/a%20b/streams/%C3%A9%2F%3F/results?group=%7B%22k%22%3A%22%26%22%7D',
    headers: { authorization: 'Bearer t0' },
  });
});

test("throws a refusal as the engine's problem", async () => {
  const aggregators = [{ stream: 's', function: 'f', sessions: 3 }];
  const problem = { type: 'about:blank', title: 'Conflict', status: 409, detail: 'Sessions are open', aggregators };
  const { client } = await serve(answering(409, JSON.stringify(problem)));
  await expect(client.putSolution('a', 'name: a')).rejects.toMatchObject({
    status: 409,
    message: 'Sessions are open',
    extensions: { aggregators },
  });
});

test('passes any answer through over a socket, with no token', async () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'weir-'));
  const { client, requests } = await serve(answering(403, 'no'), { socketPath: path.join(folder, 'socket') });
  cleanUps.push(() => rmSync(folder, { recursive: true }));
  const answer = await client.request({
    method: 'POST',
    path: '/v1/x?y=..',
    headers: { 'x-weir-org': '2' },
    body: 'hi',
  });
  expect([answer.status, await text(answer.body)]).toEqual([403, 'no']);
  expect(requests[0]).toMatchObject({ url: '/v1/x?y=..', body: 'hi', headers: { 'x-weir-org': '2' } });
  expect(requests[0].headers.authorization).toBeUndefined();
});

test.each([200, 302, 404, 503])(
  "shows nothing of a stranger's answer with status %i, and follows it nowhere",
  async (status) => {
    const { client, requests } = await serve(answering(status, '{"detail":"private"}', { location: '/private' }));
    const error = await client.request({ method: 'GET', path: '/v1/status' }).catch((thrown) => thrown);
    expect(error.message).toContain(`is not a Weir engine (status ${status}`);
    expect(error.message).not.toContain('private');
    expect(error instanceof EngineUnreachable).toBe(status === 503);
    expect(requests).toHaveLength(1);
  }
);

test.each([
  ['stays silent', () => undefined, 504],
  ['hangs up', (response) => response.destroy(), 503],
  [
    'stops within its answer',
    (response) => response.writeHead(200, AS_ENGINE).write('{', () => response.destroy()),
    503,
  ],
])('an engine that %s is unreachable', async (_, answer, status) => {
  const { client } = await serve(answer, { timeoutMs: status === 504 ? 50 : undefined });
  const error = await client.status().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(EngineUnreachable);
  expect(error).toMatchObject({ status, extensions: { outcome: 'unknown' } });
});

test('a request that found no engine is known not to have been carried out', async () => {
  const { client, server } = await serve(() => undefined);
  await once(server.close(), 'close');
  const error = await client.status().catch((thrown) => thrown);
  expect([error.status, error.extensions]).toEqual([503, {}]);
});

test.each(['/v1/../x', '/v1/%2E%2e', 'v1/status', '/v1/a b'])('does not send the path %s', async (target) => {
  const { client, requests } = await serve(answering(200, '{}'));
  await expect(client.request({ method: 'GET', path: target })).rejects.toThrow('not a path of the API');
  expect(requests).toEqual([]);
});

test.each([
  ['localhost:7464', 't', 'must be like'],
  ['http://user:word@localhost', 't', 'cannot hold a user name'],
  ['http://localhost', 'a\nb', 'no token has'],
])('refuses the address %s with the token %j', (url, token, message) => {
  expect(() => new EngineClient({ url, token })).toThrow(message);
});
