import { copyFileSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { pino } from 'pino';

import { startReceiver } from '../../connectors/testing/receiver';
import { ADMIN_TOKEN, S, TestEngine } from '../../testing/test-engine';

const PATH = '/hook/sesame?key=sesame';
const TOKEN = 'token-sesame';
const [ONE_KEY, OTHER_KEY] = ['the-first-secret-key', 'the-second-secret-key'];

const folders = [];

afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true })));

function newFolder() {
  folders.push(mkdtempSync(join(tmpdir(), 'weir-')));
  return folders.at(-1);
}

const keyFilesIn = (folder) => readdirSync(folder).filter((name) => name.endsWith('.key'));

const definitionOf = (url, name = 'test') => `# Posts to ${url}
name: ${name}
streams:
  - name: s
    functions: [{ name: f, filter: v > 0 }]
    outputs: [{ name: out, webhook: { url: '${url}', tokenSecret: token } }]
`;

async function until(look) {
  while (!(await look())) {
    await sleep(5);
  }
}

const as = async (engine, role, org = 1) => ({
  authorization: `Bearer ${(await engine.ok('POST', '/v1/tokens', { name: role, role, org })).token}`,
});
const yamlOf = async (engine, headers = {}) => (await engine.ok('GET', `${S}/source`, undefined, headers)).yaml;
const warningsOf = async (engine) =>
  (await engine.ok('GET', '/v1/status')).warnings.filter((warning) => !warning.startsWith('The output'));

async function hooked(options = {}) {
  const receiver = await startReceiver();
  const engine = await TestEngine.start(options);
  const text = definitionOf(`http://${receiver.host}${PATH}`);
  const setSecret = (on, name = 'token') =>
    on.ok('PUT', `/v1/secrets/${name}`, { value: TOKEN, hosts: [receiver.host] });
  await setSecret(engine);
  await engine.ok('PUT', S, text);

  const expectDelivered = async (v, path = PATH) => {
    await until(() => receiver.taken.some((result) => result.v === v));
    expect(receiver.requests.at(-1)).toMatchObject({ url: path, headers: { authorization: `Bearer ${TOKEN}` } });
  };
  return { engine, receiver, text, setSecret, expectDelivered };
}

async function backupOf(engine) {
  const response = await fetch(`${engine.url}/v1/backup`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
  return Buffer.from(await response.arrayBuffer());
}

async function restored(engine, options = {}) {
  const dataDir = newFolder();
  writeFileSync(join(dataDir, 'weir.db'), await backupOf(engine));
  await engine.stop();
  return [await TestEngine.start({ dataDir, ...options }), dataDir];
}

describe("a webhook's URL and a secret", () => {
  it('reach the receiver, and no file, backup or log', async () => {
    const lines = [];
    const { engine, text, expectDelivered } = await hooked({
      log: pino({ level: 'trace' }, { write: (line) => lines.push(line) }),
    });
    await engine.ok('PUT', S, text.replace('v > 0', 'v > -1'));
    await engine.restart();
    await engine.send({ v: 1 });
    await expectDelivered(1);

    const [keyFile, ...others] = keyFilesIn(engine.dataDir).map((name) => join(engine.dataDir, name));
    expect([statSync(keyFile).mode & 0o777, others]).toEqual([0o600, []]);
    const backup = await backupOf(engine);
    expect([backup.includes('Posts to'), backup.includes(readFileSync(keyFile, 'utf8').trim())]).toEqual([true, false]);
    const files = readdirSync(engine.dataDir).filter((name) => name.startsWith('weir.db'));
    const contents = [backup, lines.join(), ...files.map((name) => readFileSync(join(engine.dataDir, name)))];
    expect(contents.filter((content) => content.includes('sesame'))).toHaveLength(0);
  });

  it.each(['Ingest', 'Viewer', 'Editor'])('are in no answer to the role %s', async (role) => {
    const { engine, receiver, text } = await hooked();
    await engine.ok('PUT', S, text.replace('v > 0', 'v > -1'));
    receiver.answer = ({ v }) => [v === 1 ? 400 : 503, { location: PATH }, `Cannot POST ${PATH} with ${TOKEN}`];
    await engine.send({ v: 1 }, { v: 2 });
    await until(async () => (await engine.items('/connectors'))[0].state === 'failing');

    const headers = await as(engine, role);
    const shown = await yamlOf(engine, await as(engine, 'Viewer'));
    const names = { solution: 'test', stream: 's', function: 'f', revision: '1', output: 'out', connector: 'out' };
    const reads = Object.entries((await engine.ok('GET', '/openapi.json')).paths)
      .filter(([, operations]) => operations.get)
      .map(([path]) => path.replace(/{(\w+)}/g, (_, name) => names[name] ?? 'none'));
    expect(reads).toEqual(expect.arrayContaining([S, `${S}/source`, `${S}/history/1`, `${S}/activity`, '/metrics']));
    const requests = [
      ...reads.map((path) => ['GET', path]),
      ['POST', '/v1/try', { definition: shown, stream: 's', sample: '[{"v":1}]', format: 'json' }],
      ['PUT', `${S}?dryRun=true`, shown.replace('name: s', 'name: renamed')],
      ['PUT', `${S}?dryRun=true`, shown.replace(/ *outputs.*/, '')],
      ['POST', `${S}/rollback?dryRun=true`, { to: 1 }],
    ];
    for (const accept of ['application/json', 'application/yaml']) {
      for (const [method, path, body] of requests) {
        expect(`${path} ${(await engine.call(method, path, body, { ...headers, accept })).text}`).not.toContain(
          'sesame'
        );
      }
    }
  });
});

describe("a webhook's URL", () => {
  it('is shown to an Admin as it was written, in earlier revisions too', async () => {
    const { engine, receiver, text } = await hooked();
    const later = text.replaceAll('key=sesame', 'key=other');
    await engine.ok('PUT', S, later);
    const admin = await as(engine, 'Admin');
    expect(await yamlOf(engine, admin)).toBe(later);
    expect((await engine.call('GET', S, undefined, { ...admin, accept: 'application/yaml' })).text).toBe(later);
    const { streams } = await engine.ok('GET', S, undefined, admin);
    expect(streams[0].outputs[0].webhook.url).toBe(`http://${receiver.host}/hook/sesame?key=other`);
    expect((await engine.ok('GET', `${S}/history/1`, undefined, admin)).yaml).toBe(text);
  });

  it('outlasts the edits of an Editor, who cannot change it', async () => {
    const { engine, receiver, text, expectDelivered } = await hooked();
    const editor = await as(engine, 'Editor');
    const shown = await yamlOf(engine, editor);
    expect(shown).toContain(`url: 'http://${receiver.host}/hidden-`);
    expect(await engine.ok('PUT', S, shown, editor)).toMatchObject({ revision: 1 });
    expect(await engine.ok('PUT', S, text, editor)).toMatchObject({ revision: 1 });
    expect((await engine.call('PUT', S, text.replaceAll('key=sesame', 'key=mine'), editor)).status).toBe(403);
    for (const definition of [shown, text]) {
      await engine.ok('POST', '/v1/try', { definition, stream: 's', sample: '[{"v":1}]', format: 'json' }, editor);
    }

    await engine.ok('PUT', S, shown.replace('v > 0', 'v > 5'), editor);
    expect(await yamlOf(engine)).toBe(text.replace('v > 0', 'v > 5'));
    await engine.ok('PUT', S, await engine.ok('GET', S, undefined, editor), editor);
    await engine.ok('POST', `${S}/rollback`, { to: 1 }, editor);
    await engine.send({ v: 1 });
    await expectDelivered(1);
  });

  it('comes back with a rollback, which only an Admin may make', async () => {
    const { engine, text, expectDelivered } = await hooked();
    await engine.ok('PUT', S, text.replaceAll(PATH, '/other'));
    await engine.send({ v: 1 });
    await expectDelivered(1, '/other');
    expect((await engine.call('POST', `${S}/rollback`, { to: 1 }, await as(engine, 'Editor'))).status).toBe(403);
    await engine.ok('POST', `${S}/rollback`, { to: 1 });
    await until(async () => (await engine.items('/connectors'))[0].state === 'running');
    await engine.send({ v: 2 });
    await expectDelivered(2);
  });

  it('is refused as a placeholder that was changed, or taken elsewhere', async () => {
    const { engine } = await hooked();
    const shown = await yamlOf(engine, await as(engine, 'Viewer'));
    for (const [path, text, headers] of [
      ['/v1/solutions/copy', shown.replace('name: test', 'name: copy')],
      [S, shown, await as(engine, 'Admin', 2)],
      [S, shown.replaceAll('http:', 'https:')],
      [S, shown.replace("', tokenSecret", "?more=1', tokenSecret")],
    ]) {
      const { status, body } = await engine.call('PUT', path, text, headers);
      expect([status, body.detail]).toEqual([400, expect.stringContaining('Give the whole URL')]);
    }
  });

  it('is hidden in a provisioned file, which a restart leaves at its revision', async () => {
    const solutionsDir = newFolder();
    const text = definitionOf(`http://127.0.0.1:9${PATH}`);
    writeFileSync(join(solutionsDir, 'test.yaml'), text);
    const engine = await TestEngine.start({ solutionsDir });
    await engine.restart();
    expect(await engine.ok('GET', `${S}/source`)).toMatchObject({ revision: 1, yaml: text });
    expect(await yamlOf(engine, await as(engine, 'Viewer'))).not.toContain('sesame');
  });

  it('is not quoted by the warning about a provisioned file with a mistake', async () => {
    const solutionsDir = newFolder();
    const url = `http://127.0.0.1:9${PATH}`;
    const mistakes = [
      `url: ${url},sesame`,
      `url: ${url}[1]&sesame`,
      `url: '${url}'sesame'`,
      `url: "${url}\\qsesame"`,
      `url:${url}`,
      `url: a, batch: ${url}`,
    ];
    mistakes.forEach((mistake, index) =>
      writeFileSync(join(solutionsDir, `${index}.yaml`), definitionOf(url).replace(`url: '${url}'`, mistake))
    );
    const warnings = await warningsOf(await TestEngine.start({ solutionsDir }));
    expect(warnings).toEqual(mistakes.map(() => expect.stringContaining('line 6')));
    expect(warnings.join('\n')).not.toContain('sesame');
  });
});

describe('a backup restored without its key', () => {
  const MISSING = 'is encrypted with a key that this engine does not have';

  async function keyless() {
    const rig = await hooked();
    const [engine, dataDir] = await restored(rig.engine);
    await engine.send({ v: 1 });
    await until(async () => (await engine.items('/connectors'))[0].state === 'failing');
    return { ...rig, engine, dataDir, oldDir: rig.engine.dataDir };
  }

  it('runs, says what is missing, and delivers once the key is back', async () => {
    const { engine, receiver, text, dataDir, oldDir, setSecret, expectDelivered } = await keyless();
    expect((await engine.items('/connectors'))[0].lastError.message).toContain(MISSING);
    expect(await warningsOf(engine)).toEqual([
      expect.stringContaining(`The secret "token" ${MISSING}`),
      expect.stringContaining(`in "test" ${MISSING}`),
    ]);
    await engine.ok('PUT', S, (await yamlOf(engine)).replace('v > 0', 'v > 5'));
    await setSecret(engine, 'meanwhile');
    expect(receiver.requests).toEqual([]);

    const [original] = keyFilesIn(oldDir);
    copyFileSync(join(oldDir, original), join(dataDir, original));
    await engine.restart();
    await expectDelivered(1);
    expect(await yamlOf(engine)).toBe(text.replace('v > 0', 'v > 5'));

    keyFilesIn(dataDir).forEach((name) => name !== original && rmSync(join(dataDir, name)));
    await engine.restart();
    expect(await warningsOf(engine)).toEqual([]);
  });

  it('delivers once the secret and the URL are given again', async () => {
    const { engine, text, setSecret, expectDelivered } = await keyless();
    await setSecret(engine);
    await engine.ok('PUT', S, text);
    await expectDelivered(1);
    expect([await warningsOf(engine), await yamlOf(engine)]).toEqual([[], text]);
  });
});

describe('a given key', () => {
  it('makes no file, and is changed with nothing lost', async () => {
    const { engine: first, text, expectDelivered } = await hooked({ secretKey: ONE_KEY });
    expect(keyFilesIn(first.dataDir)).toEqual([]);
    await first.ok('PUT', S, text.replaceAll(PATH, '/other'));
    const [second] = await restored(first, { secretKey: OTHER_KEY, oldSecretKeys: `unused ${ONE_KEY}` });
    const [third] = await restored(second, { secretKey: OTHER_KEY });
    expect((await third.ok('GET', `${S}/history/1`)).yaml).toBe(text);
    await third.send({ v: 1 });
    await expectDelivered(1, '/other');
    expect(await warningsOf((await restored(third, { secretKey: ONE_KEY }))[0])).toHaveLength(2);
  });

  it('takes over from the key file', async () => {
    const { engine: first } = await hooked();
    await first.stop();
    const second = await TestEngine.start({ dataDir: first.dataDir, secretKey: ONE_KEY });
    expect(await warningsOf((await restored(second, { secretKey: ONE_KEY }))[0])).toEqual([]);
  });

  it('is refused if it is short', async () => {
    await expect(TestEngine.start({ dataDir: newFolder(), secretKey: 'short' })).rejects.toThrow(
      'at least 16 characters'
    );
  });
});
