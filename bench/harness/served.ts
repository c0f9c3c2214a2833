import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { EngineClient } from '../../engine/client/client';
import type { SolutionSource } from '../../engine/model/definition/solution';

import { Child } from './child';
import { options } from './options';
import type { Profile } from './profile';

export const TOKEN = 'benchmark';
export const SOLUTION = '/v1/solutions/bench';
export const TARGETS = [{ stream: 'events', function: 'usage' }];

type StreamSource = NonNullable<SolutionSource['streams']>[number];

/** What the aggregator "usage" of the stream "events" does. */
export type Settings = Omit<NonNullable<StreamSource['functions']>[number], 'name'>;

export function definitionOf(
  settings: Settings,
  stream: Partial<StreamSource> = { time: { field: 'ts' } },
  next?: Settings
): string {
  return JSON.stringify({
    name: 'bench',
    streams: [
      {
        name: 'events',
        ...stream,
        functions: [{ name: 'usage', ...settings }, ...(next ? [{ name: 'next', ...next }] : [])],
      },
    ],
  });
}

export function commandOf(checkout = options.checkout): string {
  return join(checkout, 'bin/weir.js');
}

interface Launch {
  checkout?: string;
  profile?: Profile;
  env?: Record<string, string>;
}

/** `weir serve` in a process of its own, with default settings. */
export class Served {
  child!: Child;
  client!: EngineClient;
  url = '';
  private sent = 0;

  private constructor(
    readonly dataDir: string,
    private readonly launch: Launch
  ) {}

  /** Runs `work` on a new engine that holds the definition, and removes the engine afterwards. */
  static async with<Outcome>(
    folder: string,
    definition: string,
    work: (served: Served) => Promise<Outcome>,
    launch: Launch = {}
  ): Promise<Outcome> {
    const served = new Served(mkdtempSync(join(folder, 'engine-')), launch);
    await served.start();
    try {
      await served.client.putSolution('bench', definition);
      return await work(served);
    } finally {
      await served.kill();
      rmSync(served.dataDir, { recursive: true });
    }
  }

  async start(nodeArguments = this.launch.profile?.nodeArguments ?? []): Promise<void> {
    const env = { WEIR_ADMIN_TOKEN: TOKEN, WEIR_LOG_LEVEL: 'warn', ...this.launch.env };
    this.child = new Child(
      process.execPath,
      [...nodeArguments, commandOf(this.launch.checkout), 'serve', '--data', this.dataDir, '--port', '0'],
      env
    );
    this.url = (await this.child.nextLine()).replace(/^.* /, '');
    this.client = new EngineClient({ url: this.url, token: TOKEN });
  }

  /** An engine that is being profiled is asked to stop instead, so that it writes its profile. */
  async kill(): Promise<void> {
    await this.client.close();
    await this.child.kill(this.launch.profile ? 'SIGTERM' : 'SIGKILL');
  }

  /** Sends batches with `lanes` requests under way, each with an idempotency key unless told otherwise. */
  async send(
    batches: Iterator<Buffer>,
    { lanes = 8, isKeyed = true, contentType = 'application/x-ndjson' } = {}
  ): Promise<void> {
    const lane = async (): Promise<void> => {
      for (let next = batches.next(); !next.done; next = batches.next()) {
        const upload = { body: next.value, contentType };
        const { errors } = await this.client.sendEvents('bench', 'events', upload, {
          idempotencyKey: isKeyed ? `batch-${this.sent++}` : undefined,
        });
        if (errors[0]) {
          throw new Error(`An event was rejected: ${errors[0].reason}`);
        }
      }
    };
    await Promise.all(Array.from({ length: lanes }, lane));
  }

  async resultCount(): Promise<number> {
    return (await this.client.streams('bench')).items[0]?.results ?? NaN;
  }

  async sessionCount(): Promise<number> {
    return (await this.client.aggregators('bench')).items[0]?.sessions ?? NaN;
  }
}
