import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import type { Logger } from 'pino';

import { socketPathIn } from '../../api/socket-path';
import { refusingBackend } from '../refusing-backend';

import { createPluginLog } from './log';
import { type Backend, listen } from './server';
import { COOKIE, handshakeLine } from './services';

const PARENT_POLL_MS = 250;
const LAST_REPLIES_MS = 500;

interface PluginOptions {
  backend: Backend;
  /**
   * Work that may be slow or fail. It follows the handshake, because Grafana never retries a plugin whose first start
   * failed, and does not boot if that plugin is provisioned.
   */
  afterHandshake?(): void;
}

/** Runs this process as a Grafana backend, until Grafana stops it, signals it or dies. */
export function runPlugin(create: (log: Logger) => PluginOptions): void {
  if (process.env[COOKIE.name] !== COOKIE.value) {
    process.stderr.write('This program is started by Grafana. To run the engine alone, use `weir serve`.\n');
    process.exit(1);
  }
  const log = createPluginLog();
  // Grafana would log Node's own plain-text report at debug level, where nobody sees it.
  process.on('uncaughtException', (error) => {
    log.error({ err: error }, 'The backend crashed');
    process.exit(1);
  });
  // The launcher checks the settings that Node reads as it starts.
  const fault = process.env.WEIR_LAUNCH_FAULT;
  void serve(fault ? { backend: refusingBackend(fault), afterHandshake: () => log.error(fault) } : create(log), log);
}

async function serve({ backend, afterHandshake }: PluginOptions, log: Logger): Promise<void> {
  const parent = process.ppid;
  const socketPath = socketPathIn(createPrivateFolder(), 'plugin.sock');
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopping ??= backend.close().then(() => {
      server.tryShutdown(() => process.exit(0));
      setTimeout(() => process.exit(0), LAST_REPLIES_MS);
    }));

  const server = await listen({ socketPath, backend, log, onShutdown: stop });
  process.on('SIGTERM', stop).on('SIGINT', stop);
  // An orphan would keep the port and the data folder's lock from the next Grafana.
  setInterval(() => process.ppid !== parent && stop(), PARENT_POLL_MS);
  process.stdout.write(`${handshakeLine(socketPath)}\n`, () => afterHandshake?.());
}

/** The channel has no authentication: its folder's mode, 0700, is what keeps other users out. */
function createPrivateFolder(): string {
  const folder = mkdtempSync(join(process.env.PLUGIN_UNIX_SOCKET_DIR || tmpdir(), 'weir-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
