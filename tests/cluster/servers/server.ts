import { type ChildProcess, spawn, type SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

import { until } from '../../processes/testing/command';

const START_MS = 150_000;
const KEPT_OUTPUT = 20_000;

const servers = new Set<Server>();
const folders: string[] = [];

afterAll(async () => {
  await Promise.all([...servers].map((server) => server.stop()));
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true }));
});

/** Unlike a `tempFolder`, it goes only once the servers have stopped. */
export function serverFolder(): string {
  const folder = mkdtempSync(path.join(tmpdir(), 'weir-server-'));
  folders.push(folder);
  return folder;
}

let nextPort = randomInt(10_000, 30_000);

/** Below those that the system gives to connections, one of which could take it before a server starts, or starts again. */
export async function freePort(): Promise<number> {
  const port = nextPort++;
  const probe = createServer().listen(port, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') {
      return freePort();
    }
    throw error;
  }
  await once(probe.close(), 'close');
  return port;
}

interface Recipe {
  command: string;
  args: string[];
  options?: SpawnOptions;
  /** What it prints once it takes connections. */
  ready: RegExp;
  /** Ends it at once, with its children. */
  signal?: NodeJS.Signals;
}

/** A real server on loopback. It keeps its port and its data over restarts, and is stopped when the test file ends. */
export class Server {
  output = '';
  private child: ChildProcess | undefined;

  constructor(private readonly recipe: Recipe) {
    servers.add(this);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async start(): Promise<void> {
    const { command, args, options, ready } = this.recipe;
    const child = (this.child = spawn(command, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] }));
    let isReady = false;
    this.output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        isReady ||= ready.test(this.output + text);
        this.output = (this.output + text).slice(-KEPT_OUTPUT);
      });
    }
    await once(child, 'spawn');
    await until(() => isReady || !isAlive(child), START_MS);
    if (!isAlive(child)) {
      throw new Error(`${command} did not start:\n${this.output}`);
    }
  }

  /** As abruptly as the server allows. */
  async stop(): Promise<void> {
    const { child } = this;
    if (child?.pid !== undefined && isAlive(child)) {
      child.kill(this.recipe.signal ?? 'SIGKILL');
      await once(child, 'exit');
    }
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }
}

function isAlive({ exitCode, signalCode }: ChildProcess): boolean {
  return exitCode === null && signalCode === null;
}
