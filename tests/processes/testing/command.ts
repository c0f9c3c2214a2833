import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { parseJson } from '../../../engine/values/json';

const COMMAND = path.resolve(__dirname, '../../../bin/weir.js');
const POLL_MS = 10;

const running = new Set();
const folders = [];

afterAll(async () => {
  await Promise.all([...running].map((command) => command.kill()));
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true }));
});

/** A new folder with these files in it. It goes when the test file ends. */
export function tempFolder(files = {}) {
  const folder = mkdtempSync(path.join(tmpdir(), 'weir-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return folder;
}

/** Starts `weir`. Whatever still runs when the test file ends is killed. */
export function startWeir(args, { cwd, env = {} } = {}) {
  const outsideWeir = Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_'));
  const child = spawn(process.execPath, [COMMAND, ...args], {
    cwd,
    env: { ...Object.fromEntries(outsideWeir), ...env },
  });
  const command = {
    child,
    stdout: '',
    stderr: '',
    code: undefined,
    ended: once(child, 'close').then(([code]) => {
      running.delete(command);
      command.code = code;
      return { code, stdout: command.stdout, stderr: command.stderr };
    }),
    kill(signal = 'SIGKILL') {
      child.kill(signal);
      return command.ended;
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (command.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (command.stderr += text));
  // A command that fails may leave its input unread.
  child.stdin.on('error', () => undefined);
  running.add(command);
  return command;
}

/** Runs `weir` to its end: `{ code, stdout, stderr }`. */
export function weir(args, { input = '', ...options } = {}) {
  const command = startWeir(args, options);
  command.child.stdin.end(input);
  return command.ended;
}

/** The values of NDJSON, with every digit. */
export function jsonLines(text) {
  return text.split('\n').filter(Boolean).map(parseJson);
}

/** Waits until `look` gives something truthy, and gives that. */
export async function until(look, timeoutMs = 50_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline;) {
    const seen = await look();
    if (seen) {
      return seen;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  throw new Error(`Never true: ${look}`);
}
