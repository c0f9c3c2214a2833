import { randomBytes, randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { hostname, tmpdir } from 'node:os';

import type { Logger } from 'pino';

import { listenOnPort, stopListening } from '../api/listen';
import { SECOND_MS } from '../model/duration';
import type { Settings } from '../model/settings';
import { systemClock } from '../partition/clock';
import { MemoryBudget } from '../partition/memory/budget';
import type { Keys } from '../partition/secret-keys';
import { spillSpaceIn } from '../partition/spill-files';
import { loadSandbox } from '../sandbox/quickjs';
import { type KeyOptions, clusterKeys } from '../services/secrets/key-sources';
import { Database } from '../store/postgres/database';
import { PostgresStore } from '../store/postgres/postgres-store';
import { type SpaceClaim, sharedSpace, spaceNamed } from '../store/postgres/space';

import { Catalogue } from './catalogue';
import { causeOf } from './cause';
import { type Coordinator, openCoordinator } from './coordinator/coordinator';
import { Directory } from './directory';
import { gatewayOf } from './gateway';
import { openIntake } from './intake';
import { KafkaLink } from './kafka/link';
import { type KafkaAccess, kafkaOptionsOf } from './kafka/options';
import { Keeper } from './keeper';
import type { Member, Running } from './member';
import { COORDINATOR, COORDINATOR_POOL, type Pool, poolOf } from './partitions';
import { prepareDatabase } from './prepare-database';
import { coalesced, pause } from './waiting';
import { Worker } from './worker';

const BEAT_MS = SECOND_MS / 2;
const EVERY_ADDRESS = /\/\/(0\.0\.0\.0|\[::\]):/;

export interface ClusterOptions extends KeyOptions {
  kafka: KafkaAccess;
  postgres: string;
  collection: string;
  listen: { host: string; port: number };
  /** Where the other engines reach this one, if not where it listens. */
  advertise: string | undefined;
  solutionsDir: string | undefined;
  adminToken: string;
  settings: Settings;
  log: Logger;
}

/** The first engine sets the number of partitions for good, since each session lies where that number put it. */
async function foundCluster(
  database: Database,
  keys: Keys,
  settings: Settings
): Promise<{ id: string; partitions: number }> {
  await prepareDatabase(database, keys, settings.failoverAfter);
  const [cluster] = await database.sql<{ id: string; partitions: number }>(
    'INSERT INTO weir.cluster VALUES (true, $1, $2) ON CONFLICT (single) DO UPDATE SET single = true RETURNING *',
    randomBytes(4).toString('hex'),
    settings.partitions
  );
  return cluster as { id: string; partitions: number };
}

function originOf(url: string): string {
  if (!/^https?:\/\/[^/@]+\/?$/.test(url) || !URL.canParse(url)) {
    throw new Error('--advertise takes an address such as http://host:7464, with no path');
  }
  return new URL(url).origin;
}

function failing(what: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`${what} cannot be used: ${causeOf(error)}`);
  };
}

/** Assembles one engine of a cluster. If it fails, it leaves nothing open. */
export async function joinCluster(options: ClusterOptions): Promise<{ url: string; close(): Promise<void> }> {
  const { collection, adminToken, settings, log } = options;
  const keys = clusterKeys(adminToken, options);
  const engineId = randomUUID();
  const closers: Array<() => Promise<unknown>> = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) {
      await closer().catch((error: unknown) => log.warn(`While stopping: ${causeOf(error)}`));
    }
  };
  /** Runs until the engine stops, which it does in the reverse order of these calls. */
  const keepRunning = (run: (stopping: AbortSignal) => Promise<unknown>): void => {
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const running = run(stop.signal);
    closers.push(() => (stop.abort(), running));
  };

  try {
    const database = new Database({ url: options.postgres, silenceMs: settings.failoverAfter });
    closers.push(() => database.close());
    const { id, partitions } = await foundCluster(database, keys, settings).catch(failing('The PostgreSQL database'));
    const ownPool = poolOf(collection, partitions);
    const kafka = new KafkaLink({
      options: kafkaOptionsOf(options.kafka, engineId),
      clusterId: id,
      pools: [COORDINATOR_POOL, ownPool],
      failoverAfter: settings.failoverAfter,
    });
    closers.push(() => kafka.close());
    await kafka.reached().catch(failing('Kafka'));

    const directory = new Directory(database, settings);
    const catalogue = new Catalogue(new PostgresStore(sharedSpace(database, await spaceNamed(database, COORDINATOR))));
    const member: Member = {
      ...{ database, directory, catalogue, partitions, adminToken, keys, settings, log },
      sandbox: await loadSandbox(),
      clock: systemClock,
      memory: new MemoryBudget(settings),
      spillSpace: spillSpaceIn(tmpdir(), settings, (message) => log.warn(message)),
      announce: (messages) => kafka.carry(messages.filter(({ destination }) => !directory.isMissing(destination))),
    };
    const homes = new Map<string, Coordinator>();
    const workers = new Map<string, Worker>();
    const intake = await openIntake(member);
    const gateway = gatewayOf(member, intake, homes, workers);
    closers.push(() => Promise.all([intake.close(), stopListening(gateway)]));
    const listeningAt = await listenOnPort(gateway, options.listen);
    const url = originOf(options.advertise ?? listeningAt.replace(EVERY_ADDRESS, `//${hostname()}:`));

    const beat = coalesced(async () => {
      const refusals = Object.assign({}, ...Array.from(workers.values(), (worker) => worker.refusals));
      const awaiting = (await homes.get(COORDINATOR)?.awaiting()) ?? [];
      await directory.announce({
        awaiting,
        id: engineId,
        url,
        collection,
        serving: [...homes.keys(), ...workers.keys()],
        refusals,
      });
      await Promise.all([directory.refresh(), catalogue.refresh(), homes.get(COORDINATOR)?.censuses.refresh()]);
      // A partition that is busy, or is closing, must not make the engine seem dead.
      workers.forEach(({ runtime }) => catalogue.applyTo(runtime).catch(() => undefined));
    });
    const beatQuietly = (): Promise<void> => beat().catch((error: Error) => log.debug(`No beat: ${error.message}`));
    await beat();
    closers.push(() => directory.withdraw(engineId));
    keepRunning(async (stopping) => {
      while (!stopping.aborted) {
        await Promise.all([beatQuietly(), pause(BEAT_MS, stopping)]);
      }
    });

    const notice = (partition: string, content: Buffer | undefined): void =>
      (homes.get(partition) ?? workers.get(partition))?.notice(content);
    keepRunning((stopping) => kafka.run(member, notice, stopping));
    const serve = <Part extends Running>(
      pool: Pool,
      running: Map<string, Part>,
      open: (name: string, claim: SpaceClaim) => Promise<Part>
    ): void => {
      const assignment = kafka.assignmentOf(pool);
      const keeper = new Keeper({ member, engineId, assignment, running, open, onChange: beatQuietly });
      keepRunning((stopping) => Promise.all(pool.partitions.map((partition) => keeper.keep(partition, stopping))));
    };
    serve(ownPool, workers, (partition, claim) => Worker.open(member, partition, claim));
    serve(COORDINATOR_POOL, homes, (_, claim) => openCoordinator(member, claim, url, options.solutionsDir));
    return { url: listeningAt, close };
  } catch (error) {
    await close();
    throw error;
  }
}
