import type { Logger } from 'pino';

import { adminTokenOf } from './api/admin-token';
import { listenOnPort, listenOnSocket, stopListening } from './api/listen';
import type { Api } from './api/route';
import { buildApi } from './api/server';
import { DEFAULT_SETTINGS, type Settings } from './model/settings';
import { type Clock, systemClock } from './partition/clock';
import { MemoryBudget } from './partition/memory/budget';
import { Runtime } from './partition/runtime';
import { spillSpaceIn } from './partition/spill-files';
import { loadSandbox } from './sandbox/quickjs';
import { hashOfToken } from './services/access/tokens';
import { type KeyOptions, folderKeys } from './services/secrets/key-sources';
import { migrateRecords } from './services/upgrade/records';
import { ALL_DUTIES, upgradeSolutions } from './services/upgrade/upgrade';
import { startServices } from './start-services';
import { SqliteStore } from './store/sqlite/sqlite-store';

export interface EngineOptions extends KeyOptions {
  dataDir: string;
  listen?: { host: string; port: number } | undefined;
  /** Also listen on `engine.sock` in the data folder. */
  socket?: boolean | undefined;
  solutionsDir?: string | undefined;
  adminToken?: string | undefined;
  settings?: Settings | undefined;
  clock?: Clock | undefined;
  log: Logger;
}

export interface Engine {
  url: string | null;
  runtime: Runtime;
  close(): Promise<void>;
}

/** Assembles the parts. If it fails, it leaves nothing open. */
export async function startEngine(options: EngineOptions): Promise<Engine> {
  const { dataDir, listen, settings = DEFAULT_SETTINGS, clock = systemClock, log } = options;
  const closers: Array<() => Promise<unknown>> = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) {
      await closer();
    }
  };

  try {
    const sandbox = await loadSandbox();
    log.debug('Reading the store');
    const store = new SqliteStore(dataDir);
    closers.push(() => store.close());
    const keys = folderKeys(dataDir, options);
    await store.migrate(migrateRecords(keys));
    await store.eraseLeftovers().catch(({ message }: Error) => {
      log.warn(
        `The store's file could not be written afresh (${message}), and may still hold secrets from before they were ` +
          'encrypted. The next start tries again. It needs as much free disk as the store takes, there and in TMPDIR.'
      );
    });
    const memory = new MemoryBudget(settings);
    const spillSpace = spillSpaceIn(dataDir, settings, (message) => log.warn(message));
    const runtime = await Runtime.open({ store, keys, sandbox, clock, settings, memory, spillSpace, log });
    log.debug('The store is read');
    const apis: Api[] = [];
    closers.push(() => Promise.all([runtime.close(), ...apis.map(stopListening)]));
    await upgradeSolutions(runtime, ALL_DUTIES);

    const adminTokenHash = hashOfToken(adminTokenOf(dataDir, options.adminToken));
    const services = await startServices({ runtime, adminTokenHash }, options.solutionsDir);
    closers.push(() => Promise.all([services.connectors.close(), services.corrections.close()]));
    const serve = async (isSocket: boolean): Promise<Api> => {
      const api = await buildApi(services, isSocket);
      apis.push(api);
      return api;
    };
    if (listen) {
      services.url = await listenOnPort(await serve(false), listen);
    }
    if (options.socket) {
      await listenOnSocket(await serve(true), dataDir);
    }
    return { url: services.url, runtime, close };
  } catch (error) {
    await close();
    throw error;
  }
}
