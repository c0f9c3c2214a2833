import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

import { buildApi } from '../../../engine/api/server';
import { Runtime } from '../../../engine/partition/runtime';
import { startServices } from '../../../engine/start-services';
import { ManualClock } from '../../../engine/testing/manual-clock';
import { parseJson } from '../../../engine/values/json';
import { contextOf } from '../context';
import type { FaultyStore } from '../faulty-store';

import { SOLUTION } from './definitions';
import { Finding, ensure } from './finding';

/** Longer than the engine rests after failures. */
const CALM_MS = 31_000;
const MOST_ATTEMPTS = 6;
const QUICK_TURNS = 40;
const MOST_TURNS = 2000;

/** A whole engine behind its HTTP routes, with no socket, on a store that fails and a clock that is moved. */
export class Engine {
  readonly clock: ManualClock;
  /** What it logged, other than the faults that it was given. */
  readonly errors = [];
  private readonly context;
  private running;

  constructor(
    readonly store: FaultyStore,
    { settings, startMs },
    sandbox
  ) {
    this.clock = new ManualClock(startMs);
    this.context = contextOf({ store, sandbox, clock: this.clock, settings }, this.errors);
  }

  /** Nothing but the store is left of the engine before. Requests that come meanwhile wait for the next. */
  async restart() {
    this.running = this.stop().then(async () => {
      const runtime = await Runtime.open(this.context);
      const services = await startServices({ runtime, adminTokenHash: '' }, undefined);
      return { runtime, services, api: await buildApi(services, true) };
    });
    await this.running;
  }

  async stop() {
    const { runtime, services } = (await this.running) ?? {};
    await runtime?.close();
    await services?.connectors.close();
  }

  /** Background work that a rollback has cut short is put off with a 503, as a request would be. */
  checkLog() {
    const errors = this.errors.filter(({ status }) => status !== 503);
    ensure(errors.length === 0, 'The engine logged an error', ...errors);
  }

  /** Does all that is due. */
  async settle() {
    const { runtime } = await this.running;
    await runtime.settle();
    if (runtime.trouble !== undefined) {
      this.clock.timeMs += CALM_MS;
      await runtime.settle();
    }
  }

  /** Repeats the request for as long as the engine says to, as a client would. `path` is below the solution's. */
  async call(method: string, path: string, payload = undefined, headers = {}) {
    for (let attempt = 1; ; attempt += 1) {
      const { api } = await this.running;
      const answer = await api.inject({ method, url: `/v1/solutions/${SOLUTION}${path}`, payload, headers });
      if (answer.statusCode < 300) {
        return answer.body && parseJson(answer.body);
      }
      if (answer.statusCode !== 503 || attempt === MOST_ATTEMPTS) {
        throw new Finding(`${method} answered ${answer.statusCode}`, `${path}: ${answer.body}`, ...this.errors);
      }
      await this.settle();
    }
  }

  /** Lets the engine work until `look` gives something, and gives that. */
  async until(what: string, look: () => unknown) {
    for (let turn = 0; turn < MOST_TURNS; turn += 1) {
      const seen = await look();
      if (seen) {
        return seen;
      }
      this.checkLog();
      await this.settle();
      // A job whose commit has failed waits for some real time.
      await (turn < QUICK_TURNS ? nextTurn() : sleep(5));
    }
    throw new Finding(`It was never true that ${what}`, ...this.errors);
  }
}
