import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { pino } from 'pino';

import { type Engine, type EngineOptions, startEngine } from '../engine';
import { durationMs } from '../model/duration';
import { DEFAULT_SETTINGS, type Settings } from '../model/settings';

import { ManualClock } from './manual-clock';

export const ADMIN_TOKEN = 'test-admin-token';
export const START = '2024-06-01T12:00:00.000Z';

/** The solution that the short methods work on. Its first stream is "s", and its aggregator "f". */
export const S = '/v1/solutions/test';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Json = any;

export interface Answer {
  status: number;
  headers: Headers;
  text: string;
  body: Json;
}

type Options = Omit<Partial<EngineOptions>, 'settings'> & { settings?: Partial<Settings> };

const running: TestEngine[] = [];

afterEach(async () => {
  for (const engine of running.splice(0)) {
    await engine.stop();
    rmSync(engine.dataDir, { recursive: true, force: true });
  }
});

/** A whole engine in this process, on real SQLite and HTTP, with a clock that the test moves. */
export class TestEngine {
  readonly clock = new ManualClock(Date.parse(START));
  readonly dataDir = mkdtempSync(join(tmpdir(), 'weir-'));
  private engine!: Engine;

  private constructor(private readonly options: Options) {}

  static async start(options: Options = {}) {
    const engine = new TestEngine(options);
    await engine.restart();
    running.push(engine);
    return engine;
  }

  /** Starts with the solution "test", whose stream "s" has these functions. The last is named "f" unless it has a name. */
  static async running(functions: Json[], stream: Json = {}, options: Options = {}) {
    const engine = await TestEngine.start(options);
    await engine.ok('PUT', S, solutionOf(functions, stream));
    return engine;
  }

  get runtime() {
    return this.engine.runtime;
  }

  get url() {
    return this.engine.url as string;
  }

  async stop() {
    await this.engine?.close();
  }

  async restart() {
    await this.stop();
    this.engine = await startEngine({
      dataDir: this.dataDir,
      listen: { host: '127.0.0.1', port: 0 },
      adminToken: ADMIN_TOKEN,
      clock: this.clock,
      log: pino({ level: 'silent' }),
      ...this.options,
      settings: { ...DEFAULT_SETTINGS, ...this.options.settings },
    });
  }

  /** Makes the wall clock jump while no real time passes, and does all that falls due. With "-" it jumps back. */
  async jump(duration: string) {
    this.clock.jump(duration.startsWith('-') ? -durationMs(duration.slice(1)) : durationMs(duration));
    await this.runtime.settle();
  }

  /** Lets real time pass, and does all that falls due. */
  async pass(duration: string) {
    this.clock.timeMs += durationMs(duration);
    await this.runtime.settle();
  }

  /** A string or bytes are sent as they are, anything else as JSON. */
  async call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<Answer> {
    const response = await fetch(this.url + path, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json', ...headers },
      body: body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = /[/+]json/.test(response.headers.get('content-type') ?? '');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** The body of an answer that must succeed. */
  async ok(...request: Parameters<TestEngine['call']>): Promise<Json> {
    const { status, text, body } = await this.call(...request);
    if (status >= 300) {
      throw new Error(`${request[0]} ${request[1]} answered ${status}: ${text}`);
    }
    return body;
  }

  send(...events: Json[]) {
    return this.ok('POST', `${S}/streams/s/events`, events);
  }

  async items(path: string): Promise<Json[]> {
    return (await this.ok('GET', S + path)).items;
  }

  results(query = '', stream = 's') {
    return this.items(`/streams/${stream}/results?${query}`);
  }

  sessions(query = '', name = 'f') {
    return this.items(`/streams/s/functions/${name}/sessions?${query}`);
  }

  act(action: string, filter: Json = {}, rest: Json = {}) {
    return this.ok('POST', `${S}/sessions/${action}`, {
      targets: [{ stream: 's', function: 'f', ...filter }],
      ...rest,
    });
  }

  /** What became of the events that reached a function of "s". */
  async account(name = 'f') {
    const [{ functions }] = await this.items('/streams');
    return functions.find((each: Json) => each.name === name).events;
  }
}

export function solutionOf(functions: Json[], stream: Json = {}, ...others: Json[]) {
  const named = functions.map((each, index) => ({ name: index === functions.length - 1 ? 'f' : `f${index}`, ...each }));
  return { name: 'test', streams: [{ name: 's', ...stream, functions: named }, ...others] };
}

/** The time so many seconds after the clock's start. */
export function at(seconds: number) {
  return new Date(Date.parse(START) + seconds * 1000).toISOString();
}

export const ON_EVENT_TIME = { time: { field: 't' } };

/** Sums `v` by `k`. */
export function summing(settings: Json = {}) {
  return { aggregate: { groupBy: 'k', ...settings, values: { sum: { op: 'sum', field: 'v' }, ...settings.values } } };
}
