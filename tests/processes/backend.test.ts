import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

import { APP, DATA_SOURCE } from '../../engine/grafana/layout';
import { ENGINE_HEADER } from '../../engine/model/api/access';

import { administer, ask, BuiltPlugin, external, member } from './testing/plugin';

const plugin = new BuiltPlugin();
const admin = member('Admin');
const solutions = { url: 'v1/solutions' };
const servers = [];

afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Passes for an engine of organisation 1, and leaves all but its status to the listener. */
function serveAsEngine(listener: RequestListener): Promise<string> {
  return serve((request, response) => {
    response.setHeader(ENGINE_HEADER, '1');
    return request.url === '/v1/status' ? response.end('{"org":1}') : listener(request, response);
  });
}

describe('health', () => {
  test('names a port that is taken', async () => {
    const { port } = new URL(await serve(() => undefined));
    const app = await plugin.launch(APP, {
      GF_PLUGIN_DATA_DIR: path.join(plugin.folder, 'taken'),
      GF_PLUGIN_PORT: port,
    });

    expect(await app.checkHealth(admin)).toEqual({ status: 'ERROR', message: expect.stringContaining(port) });
  });

  test.each([
    [APP, { GF_PLUGIN_MAX_SESSIONS: 'many' }, 'MAX_SESSIONS'],
    [DATA_SOURCE, { GF_PLUGIN_DATA_DIR: 'here' }, 'data_dir must be an absolute path'],
    [DATA_SOURCE, { GF_PLUGIN_DATA_DIR: '/no/such/folder' }, 'No engine runs on /no/such/folder'],
  ])('names a wrong setting, which does not stop the handshake (%#)', async (which, env, cause) => {
    const backend = await plugin.launch(which, env);

    expect(await backend.checkHealth(admin)).toEqual({ status: 'ERROR', message: expect.stringContaining(cause) });
  });

  test('names a data folder whose path is too long for a socket', async () => {
    const app = await plugin.launch(APP, { GF_PLUGIN_DATA_DIR: path.join(plugin.folder, 'long'.repeat(30)) });

    expect(await app.checkHealth(admin)).toEqual({
      status: 'ERROR',
      message: expect.stringContaining('too long for a socket'),
    });
  });

  test('shows a provisioned file that was not applied', async () => {
    const folder = path.join(plugin.folder, 'solutions');
    await mkdir(folder);
    await writeFile(path.join(folder, 'broken.yaml'), 'name: broken\nstreems: []\n');
    const { app, dataSource } = await plugin.launchBoth({ GF_PLUGIN_SOLUTIONS_DIR: folder });

    expect(await app.checkHealth(admin)).toEqual({ status: 'ERROR', message: expect.stringContaining('broken.yaml') });
    expect(await dataSource.checkHealth(admin)).toEqual({
      status: 'OK',
      message: expect.stringContaining('broken.yaml'),
    });
  });
});

describe('with an external engine', () => {
  let here;
  let there;
  const newToken = (role) => administer(there.app, { method: 'POST', url: 'v1/tokens', body: { name: role, role } });

  beforeAll(async () => {
    [here, there] = await Promise.all([plugin.launchBoth(), plugin.launchBoth()]);
    for (const [name, { app }] of Object.entries({ here, there })) {
      await administer(app, { method: 'PUT', url: `v1/solutions/${name}`, body: { name, streams: [{ name: 'in' }] } });
    }
  });

  /** Every way of asking has to fail, and give the cause. */
  async function expectRefusal(caller, status, cause) {
    const message = expect.stringMatching(cause);
    for (const backend of [here.app, here.dataSource]) {
      expect(await ask(backend, caller, solutions)).toMatchObject({ status, text: message });
      expect(await backend.checkHealth(caller)).toEqual({ status: 'ERROR', message });
    }
    const queries = [{ refId: 'A', queryType: 'metrics' }];
    const { results } = await here.dataSource.queryData(caller, { from: 0, to: 1, queries });
    expect(results.A).toEqual({ status, error: message, frames: [] });
  }

  test('each request goes to the engine that its settings name', async () => {
    const caller = external(admin, there.url, (await newToken('Viewer')).token);
    const namesFor = async (who) =>
      JSON.parse((await ask(here.app, who, solutions)).text).items.map(({ name }) => name);

    expect(await namesFor(caller)).toEqual(['there']);
    expect(await namesFor({ ...caller, jsonData: { url: there.url } })).toEqual(['there']);
    expect(await namesFor({ ...caller, jsonData: { mode: 'bundled', url: there.url } })).toEqual(['here']);
  });

  test("one organisation cannot use another's token, even after that one has", async () => {
    const { token } = await newToken('Admin');
    expect((await ask(here.app, external(admin, there.url, token), solutions)).status).toBe(200);

    await expectRefusal(external(member('Admin', 2), there.url, token), 403, /belongs to organisation 1/);
  });

  test('a revoked token is no 401, which would sign the user out of Grafana', async () => {
    const { id, token } = await newToken('Viewer');
    const caller = external(admin, there.url, token);
    expect((await ask(here.app, caller, solutions)).status).toBe(200);
    await administer(there.app, { method: 'DELETE', url: `v1/tokens/${id}` });

    await expectRefusal(caller, 502, /refused the token/);
  });

  test('the token is sent only to the host that it was saved for', async () => {
    const listener = jest.fn();
    const jsonData = { mode: 'external', url: await serve(listener) };

    await expectRefusal({ ...external(admin, there.url, 'secret'), jsonData }, 400, /not saved for this URL/);
    await expectRefusal({ ...admin, jsonData, secureJsonData: { token: 'secret' } }, 400, /not saved for this URL/);
    expect(listener).not.toHaveBeenCalled();
  });

  test('incomplete or wrong settings never fall back to the bundled engine', async () => {
    await expectRefusal({ ...admin, jsonData: { mode: 'external' } }, 400, /no URL/);
    await expectRefusal({ ...admin, jsonData: { mode: 'external', url: there.url } }, 400, /no token/);
    await expectRefusal({ ...admin, jsonData: { mode: 'remote' } }, 400, /mode must be/);
    await expectRefusal(external(admin, 'engine:7464', 'secret'), 400, /URL must be like/);
    await expectRefusal(
      external(admin, await serve(({ socket }) => socket.destroy()), 'secret'),
      503,
      /cannot be reached/
    );
  });

  test('the pages are told when a request may have been carried out, and when a token only sends events', async () => {
    const hangingUp = external(admin, await serve(({ socket }) => socket.destroy()), 'secret');
    expect(JSON.parse((await ask(here.app, hangingUp, solutions)).text)).toMatchObject({ outcome: 'unknown' });
    await expectRefusal(external(admin, there.url, (await newToken('Ingest')).token), 403, /has the role Ingest/);
  });

  test("a stranger's answer is neither shown nor followed", async () => {
    const listener = jest.fn();
    const location = await serve(listener);
    const url = await serve((_, response) => response.writeHead(302, { location }).end('private'));

    await expectRefusal(external(admin, url, 'secret'), 502, /^(?!.*private).*not a Weir engine/);
    expect(listener).not.toHaveBeenCalled();
  });

  test("Grafana's credentials do not reach the engine, nor the engine's cookies the browser", async () => {
    const url = await serveAsEngine((request, response) =>
      response.setHeader('set-cookie', 'grafana_session=x').end(JSON.stringify(request.headers))
    );
    const headers = {
      Cookie: 'grafana_session=mine',
      'X-Grafana-Id': 'mine',
      Authorization: 'mine',
      'X-Weir-User': 'mine',
    };
    const answer = await ask(here.app, external(member('Viewer'), url, 'secret'), { ...solutions, headers });

    expect(answer.text).not.toContain('mine');
    expect(JSON.parse(answer.text)).toMatchObject({ authorization: 'Bearer secret', 'x-weir-role': 'Viewer' });
    expect(answer.headers).not.toHaveProperty('set-cookie');
  });

  test('an answer that breaks off is an error, not a shorter file', async () => {
    let breakOff;
    const url = await serveAsEngine((_, response) => {
      response.write('first row\n');
      breakOff = () => response.destroy();
    });
    const { body } = await here.app.callResource(external(admin, url, 'secret'), { method: 'GET', ...solutions });
    breakOff();

    await expect(body.toArray()).rejects.toThrow('INTERNAL');
  });

  test('a download that the user gives up is given up at the engine too', async () => {
    let closed;
    const url = await serveAsEngine((_, response) => {
      response.write('first row\n');
      closed = once(response, 'close');
    });
    const { body } = await here.app.callResource(external(admin, url, 'secret'), { method: 'GET', ...solutions });
    body.destroy();

    await closed;
    expect((await here.app.checkHealth(admin)).status).toBe('OK');
  });
});

test('every line of the logs is one that Grafana can read', () => {
  expect(plugin.logs).not.toEqual([]);
  for (const line of plugin.logs) {
    expect(JSON.parse(line)).toMatchObject({
      '@level': expect.stringMatching(/^(info|warn|error)$/),
      '@message': expect.any(String),
    });
  }
});
