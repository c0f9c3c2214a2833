import { constants, createWriteStream } from 'node:fs';
import { cp, mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';

import { ZipFile } from 'yazl';

import { APP, PLATFORM } from '../engine/grafana/layout';
import { version } from '../package.json';

import { PROJECT_ROOT } from './bundle';
import { writeManual } from './packaging/manual';
import { carryNode } from './packaging/node';

/** Puts a folder's files under the plugin's id, with their run bits. Grafana's user can read them, whatever the umask here. */
async function writeZip(folder: string, zipPath: string): Promise<void> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));

  const zip = new ZipFile();
  for (const file of files.sort()) {
    const mode = (await stat(file)).mode & constants.S_IXUSR ? 0o755 : 0o644;
    zip.addFile(file, path.join(APP.id, path.relative(folder, file)), { mode: constants.S_IFREG | mode });
  }
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(zipPath));
}

/** Zips a built plugin folder with a Node, the licence and the manual, and prints the zip's path. */
async function packagePlugin(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { node: { type: 'string' }, 'node-license': { type: 'string' } },
  });
  const [builtDir = path.join(PROJECT_ROOT, 'dist'), outDir = PROJECT_ROOT] = positionals;
  const folder = await mkdtemp(path.join(tmpdir(), 'weir-package-'));
  try {
    const carried = await carryNode(folder, values.node ?? process.execPath, values['node-license']);
    await cp(builtDir, folder, { recursive: true });
    await cp(path.join(PROJECT_ROOT, 'LICENSE'), path.join(folder, 'LICENSE'));
    await writeManual(folder);

    const zipPath = path.join(outDir, `${APP.id}-${version}.${PLATFORM}.zip`);
    await writeZip(folder, zipPath);
    console.error(`The zip carries ${carried}.`);
    console.log(zipPath);
  } finally {
    await rm(folder, { recursive: true });
  }
}

packagePlugin().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
