import { Command, Option } from 'commander';
import { type Logger, pino } from 'pino';

import { DEFAULT_COLLECTION, nameSchema } from '../../model/definition/common';
import { settingsFromEnv } from '../../model/settings';
import { DEFAULT_HOST, DEFAULT_PORT } from '../engine-access';
import { Failure } from '../failure';
import { wholeNumber } from '../options';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface ServeOptions {
  data?: string;
  host: string;
  port: number;
  solutions?: string;
  kafka?: string;
  postgres?: string;
  collection?: string;
  advertise?: string;
}

/** A second signal finds no handler, and ends the process at once. */
function stopSignal(): Promise<string> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      STOP_SIGNALS.forEach((name) => process.off(name, stop));
      resolve(signal);
    };
    STOP_SIGNALS.forEach((name) => process.on(name, stop));
  });
}

/** Each kind of engine is loaded only here, so that nothing else starts with a server, a database or their clients. */
async function start(options: ServeOptions, log: Logger): Promise<{ url: string | null; close(): Promise<void> }> {
  const { data, host, port, solutions, kafka, postgres, collection = DEFAULT_COLLECTION, advertise } = options;
  const { env } = process;
  const adminToken = env.WEIR_ADMIN_TOKEN?.trim() || undefined;
  const common = {
    listen: { host, port },
    solutionsDir: solutions,
    secretKey: env.WEIR_SECRET_KEY || undefined,
    oldSecretKeys: env.WEIR_OLD_SECRET_KEYS,
    settings: settingsFromEnv(env, 'WEIR_'),
    log,
  };
  if (data !== undefined) {
    return (await import('../../engine')).startEngine({ ...common, dataDir: data, adminToken });
  }
  if (kafka === undefined || postgres === undefined) {
    throw new Failure('Give --data for a single engine, or both --kafka and --postgres for an engine of a cluster');
  }
  if (adminToken === undefined || !/^[!-~]+$/.test(adminToken)) {
    throw new Failure(
      'Set WEIR_ADMIN_TOKEN to the same word of printable ASCII characters on every engine of the cluster'
    );
  }
  const fault = nameSchema.safeParse(collection).error?.issues[0];
  if (fault) {
    throw new Failure(`--collection: ${fault.message}`);
  }
  const { joinCluster } = await import('../../cluster/cluster');
  return joinCluster({ ...common, kafka: { brokers: kafka, env }, postgres, collection, advertise, adminToken });
}

async function serve(options: ServeOptions): Promise<void> {
  const log = pino({ level: process.env.WEIR_LOG_LEVEL || 'info' }, process.stderr);
  const stopped = stopSignal();
  const engine = await start(options, log);
  console.log(`Weir is listening on ${engine.url}`);
  log.info(`Stopping on ${await stopped}`);
  await engine.close();
}

export function serveCommand(): Command {
  return new Command('serve')
    .description('run the engine, without Grafana')
    .addOption(
      new Option('--data <folder>', 'where a single engine keeps its store').conflicts([
        'kafka',
        'postgres',
        'collection',
        'advertise',
      ])
    )
    .option('--port <port>', 'its port; 0 takes a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .option('--host <host>', 'the address that it listens on', DEFAULT_HOST)
    .option('--solutions <folder>', 'definitions to apply at the start')
    .option('--kafka <brokers>', 'for a cluster: Kafka, as host:port[,host:port]')
    .option('--postgres <url>', 'for a cluster: its database; a password can be in PGPASSWORD')
    .option('--collection <name>', `for a cluster: the pool that this engine is in (default: "${DEFAULT_COLLECTION}")`)
    .option('--advertise <url>', 'for a cluster: where the other engines reach this one (default: where it listens)')
    .addHelpText(
      'after',
      '\nThe admin token is WEIR_ADMIN_TOKEN, or else is made once, into admin.token in the data folder.\n' +
        'The key for secrets is WEIR_SECRET_KEY, or else is made once, into secret-*.key there; a cluster uses its admin token.'
    )
    .action(serve);
}
