import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';

import { Client, credentials, type MethodDefinition } from '@grpc/grpc-js';

import { decodeFrame, type FrameJson } from './frames/decode';
import { fromWireHeaders, toWireHeaders } from './protocol/headers';
import type { PluginContext, HealthReply, ResourceReply } from './protocol/messages';
import { CHANNEL_OPTIONS, COOKIE, METHODS, socketOfHandshake } from './protocol/services';

const KILL_AFTER_MS = 10_000;
const LOG_LINES_KEPT = 20;

export interface LaunchOptions {
  executable: string;
  /** The whole environment: nothing is inherited. */
  env?: Record<string, string>;
  onLog?(line: string): void;
}

export interface Caller {
  orgId: number;
  user?: { login: string; role: 'Viewer' | 'Editor' | 'Admin' | 'None' };
  jsonData?: object;
  secureJsonData?: Record<string, string>;
}

export interface ResourceCall {
  method: string;
  /** Path and query, with no leading slash. */
  url: string;
  headers?: Record<string, string>;
  body?: Buffer | string;
}

export interface ResourceAnswer {
  status: number;
  headers: Record<string, string>;
  body: Readable;
}

export interface PanelRequest {
  from: number;
  to: number;
  queries: Array<{ refId: string; intervalMs?: number; maxDataPoints?: number }>;
}

/** The body of Grafana's answer to /api/ds/query. */
export interface PanelAnswer {
  results: Record<string, { status: number; error?: string; frames: FrameJson[] }>;
}

type Child = ChildProcessByStdio<null, Readable, Readable>;

/** Starts a backend as Grafana does, for the preview host and for tests. */
export async function launchPlugin({ executable, env, onLog }: LaunchOptions): Promise<PluginProcess> {
  const child = spawn(executable, { env: { ...env, [COOKIE.name]: COOKIE.value }, stdio: ['ignore', 'pipe', 'pipe'] });
  const firstLogs: string[] = [];
  createInterface(child.stderr).on('line', (line) => {
    if (firstLogs.length < LOG_LINES_KEPT) {
      firstLogs.push(line);
    }
    onLog?.(line);
  });
  const exited = once(child, 'close').then(([code]) => code as number | null);
  const handshake = once(createInterface(child.stdout), 'line').then(([line]) => socketOfHandshake(line));
  const socketPath = await Promise.race([handshake, exited.then(() => undefined)]);
  if (socketPath === undefined) {
    child.kill('SIGKILL');
    throw new Error([`${executable} did not shake hands`, ...firstLogs].join('\n'));
  }
  const client = new Client(`unix:${socketPath}`, credentials.createInsecure(), CHANNEL_OPTIONS);
  return new PluginProcess(
    child,
    client,
    exited.finally(() => client.close())
  );
}

/** Grafana's side of the plugin protocol. */
export class PluginProcess {
  constructor(
    private readonly child: Child,
    private readonly client: Client,
    /** The exit code; null after a signal. */
    readonly exited: Promise<number | null>
  ) {}

  get pid(): number {
    return this.child.pid as number;
  }

  async callResource(caller: Caller, { method, url, headers = {}, body = '' }: ResourceCall): Promise<ResourceAnswer> {
    const { path, requestSerialize, responseDeserialize } = METHODS.callResource;
    const call = this.client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, {
      context: contextOf(caller),
      method,
      path: url.replace(/\?.*/s, ''),
      url,
      headers: toWireHeaders(headers),
      body: Buffer.from(body),
    });
    const replies: AsyncIterableIterator<Required<ResourceReply>> = call[Symbol.asyncIterator]();
    const first: Required<ResourceReply> = (await replies.next()).value;
    async function* chunks(): AsyncIterable<Buffer> {
      yield first.body;
      for await (const reply of replies) {
        yield reply.body;
      }
    }
    return {
      status: first.status,
      headers: fromWireHeaders(first.headers),
      body: Readable.from(chunks(), { objectMode: false }).once('close', () =>
        call.on('error', () => undefined).cancel()
      ),
    };
  }

  async queryData(caller: Caller, { from, to, queries }: PanelRequest): Promise<PanelAnswer> {
    const { answers } = await this.unary(METHODS.queryData, {
      context: contextOf(caller),
      queries: queries.map((query) => ({
        refId: query.refId,
        intervalMs: query.intervalMs ?? 0,
        maxDataPoints: query.maxDataPoints ?? 0,
        range: { fromMs: from, toMs: to },
        json: Buffer.from(JSON.stringify(query)),
      })),
    });
    const results = Object.entries(answers).map(([refId, { status, error, frames }]) => [
      refId,
      { status, ...(error && { error }), frames: frames.map(decodeFrame) },
    ]);
    return { results: Object.fromEntries(results) };
  }

  checkHealth(caller: Caller): Promise<HealthReply> {
    return this.unary(METHODS.checkHealth, { context: contextOf(caller) });
  }

  /** Asks it to stop, and kills it if it does not. It may have ended already. */
  async stop(): Promise<void> {
    const kill = (): boolean => this.child.kill('SIGKILL');
    const deadline = setTimeout(kill, KILL_AFTER_MS);
    await this.unary(METHODS.shutdown, {}).catch(kill);
    await this.exited;
    clearTimeout(deadline);
  }

  private unary<Request, Reply>(method: MethodDefinition<Request, Reply>, request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(
        method.path,
        method.requestSerialize,
        method.responseDeserialize,
        request,
        (error, reply) => (error ? reject(error) : resolve(reply as Reply))
      );
    });
  }
}

/** Each backend reads only the settings of its own kind. */
function contextOf({ orgId, user, jsonData = {}, secureJsonData = {} }: Caller): PluginContext {
  const settings = { json: Buffer.from(JSON.stringify(jsonData)), secrets: secureJsonData };
  return { orgId, user: user ?? null, app: settings, dataSource: settings };
}
