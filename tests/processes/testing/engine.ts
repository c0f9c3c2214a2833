import { EngineClient } from '../../../engine/client/client';

import { startWeir, tempFolder, until, weir } from './command';

const clients = [];

afterAll(() => Promise.all(clients.map((client) => client.close())));

/** Gives the address once a `weir serve` has printed it. */
export function listening(command) {
  return until(() => {
    if (command.code !== undefined) {
      throw new Error(`The engine did not start: ${command.stderr}`);
    }
    return /listening on (\S+)\n/.exec(command.stdout)?.[1];
  });
}

/** A real `weir serve` on a free loopback port, which keeps its port and its data over restarts. */
export async function serveEngine({
  dataDir = tempFolder(),
  args = [],
  env = {},
  token = 'test-admin-token-0123456789',
} = {}) {
  const start = (port) =>
    startWeir(['serve', '--data', dataDir, '--port', port, ...args], { env: { WEIR_ADMIN_TOKEN: token, ...env } });
  let command = start('0');
  const url = await listening(command);
  const client = new EngineClient({ url, token });
  clients.push(client);
  const access = { WEIR_URL: url, WEIR_TOKEN: token };

  return {
    url,
    token,
    dataDir,
    client,
    /** The environment in which `weir` is a client of this engine. */
    access,
    weir: (clientArgs, options = {}) => weir(clientArgs, { ...options, env: { ...access, ...options.env } }),
    get pid() {
      return command.child.pid;
    },
    /** By default `kill -9`. Gives `{ code, stdout, stderr }`. */
    kill: (signal) => command.kill(signal),
    async restart() {
      await command.kill();
      command = start(new URL(url).port);
      await listening(command);
    },
  };
}
