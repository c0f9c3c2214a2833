import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chmod, copyFile, mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

import { CARRIED_NODE } from '../../engine/grafana/layout';

const OLDEST_MAJOR = 20;

/** Where Node's own archives and images, and NodeSource's packages, have the licence, from the folder above `bin`. */
const LICENSE_PLACES = ['LICENSE', 'share/doc/nodejs/LICENSE', 'share/doc/nodejs/copyright'];

/** What every Linux has of its C and C++ runtimes, and what macOS itself supplies. */
const SYSTEM_LIBRARY =
  process.platform === 'darwin'
    ? /^\/(usr\/lib|System)\//
    : /^(\/usr)?\/lib(64)?\/(.*\/)?(ld-|lib(c|m|dl|rt|pthread|atomic|gcc_s|stdc\+\+)[.-])[^/]*$/;

const ADVICE = 'Give --node a build from nodejs.org, which needs no libraries of its own.';

interface NodeFacts {
  version: string;
  system: string;
  executable: string;
  /** The shared libraries that it loads, apart from the system's. */
  libraries: string[];
}

const REPORT = `JSON.stringify({
  version: process.versions.node,
  system: process.platform + ' ' + process.arch,
  executable: process.execPath,
  loaded: process.report ? process.report.getReport().sharedObjects : [],
})`;

/** Runs it with no environment, as Grafana will. */
async function factsOf(node: string): Promise<NodeFacts> {
  try {
    const { stdout } = await promisify(execFile)(node, ['--print', REPORT], { env: {} });
    const { loaded, ...facts } = JSON.parse(stdout) as Omit<NodeFacts, 'libraries'> & { loaded: string[] };
    const files = loaded.filter((file) => path.isAbsolute(file)).map((file) => path.normalize(file));
    return { ...facts, libraries: files.filter((file) => file !== facts.executable && !SYSTEM_LIBRARY.test(file)) };
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(`${node} does not run as Node: ${stderr?.trim() || message}\n${ADVICE}`);
  }
}

function requireFit({ executable, version, system }: NodeFacts): void {
  if (parseInt(version, 10) < OLDEST_MAJOR) {
    throw new Error(`${executable} is Node ${version}, and Weir needs ${OLDEST_MAJOR} or later.`);
  }
  const here = `${process.platform} ${process.arch}`;
  if (system !== here) {
    throw new Error(`${executable} is for ${system}, and SQLite's binary in this checkout is for ${here}.`);
  }
}

function licenseOf(executable: string): string {
  const license = LICENSE_PLACES.map((place) => path.join(executable, '../..', place)).find(existsSync);
  if (license === undefined) {
    throw new Error(
      `The zip must hold Node's licence, and none lies beside ${executable}. Name it with --node-license.`
    );
  }
  return license;
}

/**
 * Copies a Node, its licence and its own libraries into a plugin folder, and says what it copied. It refuses a Node
 * whose copy still loads a library from where it was installed.
 */
export async function carryNode(pluginDir: string, node: string, license?: string): Promise<string> {
  const original = await factsOf(node);
  requireFit(original);
  const copy = path.join(await realpath(pluginDir), CARRIED_NODE);
  const root = path.join(copy, '../..');
  await Promise.all(['bin', 'lib'].map((folder) => mkdir(path.join(root, folder), { recursive: true })));
  await copyFile(original.executable, copy);
  await chmod(copy, 0o755);
  for (const library of original.libraries) {
    await copyFile(library, path.join(root, 'lib', path.basename(library)));
  }

  const outside = (await factsOf(copy)).libraries.filter((library) => !library.startsWith(root + path.sep));
  if (outside.length > 0) {
    throw new Error(`${node} runs only where it is installed, as it loads ${outside.join(', ')}.\n${ADVICE}`);
  }
  await copyFile(license ?? licenseOf(original.executable), path.join(root, 'LICENSE'));
  return [`Node ${original.version}`, ...original.libraries.map((library) => path.basename(library))].join(', ');
}
