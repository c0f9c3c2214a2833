import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { readdir, readFile, rename, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

import extract from 'extract-zip';
import { parse } from 'yaml';

import { APP, DATA_SOURCE, executablePath } from '../../engine/grafana/layout';
import { DEFAULT_SETTINGS } from '../../engine/model/settings';
import { scripts, version } from '../../package.json';
import { PROJECT_ROOT } from '../../scripts/bundle';
import { carryNode } from '../../scripts/packaging/node';

import { tempFolder, until } from './testing/command';
import { administer, BuiltPlugin, member, runScript } from './testing/plugin';

const OWN_NODE = { GF_PLUGIN_NODE_PATH: '' };

/** In a process of its own, as Jest cannot load Grafana's packages here. */
async function renderAsGrafana(file: string) {
  const code = "require('@grafana/data').renderMarkdown(fs.readFileSync(process.argv[1], 'utf8'))";
  return (await promisify(execFile)(process.execPath, ['--print', code, file], { cwd: PROJECT_ROOT })).stdout;
}

/** The links and images in a page's HTML that name a file, or a heading of one, that is not there. */
async function brokenLinks(html: string, page: string) {
  const broken = [];
  for (const [, link] of html.matchAll(/<(?:a|img) (?:href|src)="(?!\w+:)([^"]*)"/g)) {
    const url = new URL(link, pathToFileURL(page));
    const text = await readFile(url, 'utf8').catch(() => undefined);
    if (text === undefined || (url.hash && !text.includes(`id="${url.hash.slice(1)}"`))) {
      broken.push(`${path.basename(page)}: ${link}`);
    }
  }
  return broken;
}

describe('the unpacked zip', () => {
  const plugin = new BuiltPlugin();
  let grafanaDir: string;

  beforeAll(async () => {
    grafanaDir = path.join(plugin.folder, 'my grafana');
    await extract(await runScript('package', plugin.pluginDir, plugin.folder), {
      dir: path.join(grafanaDir, 'plugins'),
    });
    await writeFile(path.join(grafanaDir, 'package.json'), '{ "type": "module" }');
    plugin.pluginDir = path.join(grafanaDir, 'plugins', APP.id);
  });

  test('stores events, runs scripts and answers queries with nothing beside it, keeping its data outside', async () => {
    const [app, dataSource] = await Promise.all([plugin.launch(APP, OWN_NODE), plugin.launch(DATA_SOURCE, OWN_NODE)]);
    const code = 'function onEvent(event, session) { session.flush({ doubled: event.n * 2 }); }';
    const streams = [{ name: 'in', functions: [{ name: 'twice', script: { code } }] }];
    await administer(app, { method: 'PUT', url: 'v1/solutions/sums', body: { name: 'sums', streams } });
    await administer(app, { method: 'POST', url: 'v1/solutions/sums/streams/in/events', body: [{ n: 21 }] });

    const query = { refId: 'A', queryType: 'results', solution: 'sums', stream: 'in', columns: ['doubled'] };
    const { results } = await dataSource.queryData(member('Viewer'), { from: 0, to: Date.now() + 1, queries: [query] });

    expect(results.A).toMatchObject({ status: 200, frames: [{ data: { values: expect.arrayContaining([[42]]) } }] });
    expect((await dataSource.checkHealth(member('Admin'))).message).toContain(`Weir ${version} is running`);
    expect(await readdir(path.join(grafanaDir, 'weir'))).toContain('engine.sock');
  });

  test('names the setting to correct when node_path is not Node', async () => {
    const dataSource = await plugin.launch(DATA_SOURCE, { GF_PLUGIN_NODE_PATH: '/no/such/node' });

    expect(await dataSource.checkHealth(member('Admin'))).toEqual({
      status: 'ERROR',
      message: expect.stringMatching(/node_path.*\[plugin\.weir-aggregation-datasource]/),
    });
  });

  test('says what it is when someone runs it by hand', async () => {
    const run = promisify(execFile)(executablePath(plugin.pluginDir, APP), { env: {} });

    await expect(run).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('started by Grafana') });
  });

  test('has a README and a changelog whose links and images lead somewhere, as Grafana renders them', async () => {
    const served = `./public/plugins/${APP.id}/`;
    for (const file of ['README.md', 'CHANGELOG.md', 'datasource/README.md']) {
      const html = await renderAsGrafana(path.join(plugin.pluginDir, file));
      const tags = html.match(/<(a|img) [^>]*>/g).filter((tag) => !tag.includes('="http'));

      expect(tags.length).toBeGreaterThan(10);
      expect(tags.filter((tag) => !tag.includes(served) || !/^<img|target="_blank"/.test(tag))).toEqual([]);
      expect(await brokenLinks(html.replaceAll(served, ''), path.join(plugin.pluginDir, 'README.md'))).toEqual([]);
    }
  });

  test('has a manual with no broken link', async () => {
    const manual = path.join(plugin.pluginDir, 'manual');
    const pages = (await readdir(manual, { recursive: true })).filter((name) => name.endsWith('.html'));
    const broken = [];
    for (const page of pages.map((name) => path.join(manual, name))) {
      broken.push(...(await brokenLinks(await readFile(page, 'utf8'), page)));
    }

    expect(pages).toContain('docs/grafana.html');
    expect(broken).toEqual([]);
  });

  test("still shakes hands without SQLite's binary, and names it after every try", async () => {
    const binaries = path.join(plugin.pluginDir, 'backend/node_modules');
    await rename(binaries, `${binaries}.away`);
    try {
      const app = await plugin.launch(APP);
      await until(() => plugin.logs.some((line) => line.includes('tries again in 1 s')));

      expect(await app.checkHealth(member('Admin'))).toEqual({
        status: 'ERROR',
        message: expect.stringContaining('@libsql/'),
      });
    } finally {
      await rename(`${binaries}.away`, binaries);
    }
  });
});

describe('packaging refuses', () => {
  /** A program that answers as that Node would. */
  function fakeNode(facts) {
    const node = path.join(tempFolder({}), 'node');
    const system = `${process.platform} ${process.arch}`;
    const report = JSON.stringify({ version: '24.1.0', system, executable: node, loaded: [], ...facts });
    writeFileSync(node, `#!/bin/sh\necho '${report}'\n`, { mode: 0o755 });
    return node;
  }
  const library = () => path.join(tempFolder({ 'libnode.so.137': '' }), 'libnode.so.137');

  test.each([
    ['what is not Node', () => '/no/such/node', /does not run as Node/],
    ['an old Node', () => fakeNode({ version: '18.20.4' }), /is Node 18.20.4/],
    ["another system's Node", () => fakeNode({ system: 'aix ppc64' }), /is for aix ppc64/],
    ['a Node that is tied to its place', () => fakeNode({ loaded: [library()] }), /where it is installed.*libnode/],
    ['a Node with no licence', () => fakeNode({}), /--node-license/],
  ])('%s', async (_, node, cause) => {
    await expect(carryNode(tempFolder({}), node())).rejects.toThrow(cause);
  });
});

describe('the Docker files', () => {
  const read = (file) => readFile(path.join(PROJECT_ROOT, file), 'utf8');

  test('publish ports on loopback only', async () => {
    const { services } = parse(await read('docker-compose.yaml'));

    const ports = Object.values(services).flatMap(({ ports = [] }) => ports);

    expect(services.grafana.ports).toEqual(['127.0.0.1:3000:3000', '127.0.0.1:7464:7464']);
    expect(ports.filter((port) => !port.startsWith('127.0.0.1:'))).toEqual([]);
  });

  test('give both backends one data folder, on the volume', async () => {
    const folders = [...(await read('docker/grafana.ini')).matchAll(/^data_dir = (.*)/gm)].map(([, folder]) => folder);
    const { services } = parse(await read('docker-compose.yaml'));

    expect(folders).toEqual(['/var/lib/grafana/weir', '/var/lib/grafana/weir']);
    expect(services.grafana.volumes).toContain('data:/var/lib/grafana');
    expect(services.demo.entrypoint).toContain(folders[0]);
  });

  test('list every setting of a single engine, since a variable overrides only a listed key', async () => {
    const listed = [...(await read('docker/grafana.ini')).matchAll(/^(\w+) =/gm)].map(([, key]) => key);
    const ofClusters = ['partitions', 'failover_after', 'max_waiting_events'];
    const keys = Object.keys(DEFAULT_SETTINGS).map((key) => key.replace(/[A-Z]/g, '_$&').toLowerCase());

    expect(keys.filter((key) => !listed.includes(key))).toEqual(ofClusters);
  });

  test("build with the project's own scripts", async () => {
    const used = [...(await read('Dockerfile')).matchAll(/npm run (\S+)/g)].map(([, name]) => name);

    expect(used).not.toEqual([]);
    expect(Object.keys(scripts)).toEqual(expect.arrayContaining(used));
  });
});
