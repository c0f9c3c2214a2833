import { DefinitionFault, Rejection } from '../values/errors';
import type { Sandbox, Script, ScriptOutcome, ScriptSession } from '../operators/script/sandbox';
import type { Fields } from '../values/value';

import { Backoff } from './backoff';
import { LOAD_REQUEST, readReply, writeRequest, type Hook } from './exchange';
import { LimitPassed, OutOfTime, SHORT_TIME_LIMIT_MS, TIME_LIMIT_MS } from './limits';
import { Machine } from './machine';
import { Realm, type Reply } from './realm';

const MAX_TRIES = 4;

/** Runs users' scripts in QuickJS, compiled to WebAssembly: no I/O, and hard limits on time and memory. */
export async function loadSandbox(): Promise<Sandbox> {
  const machine = await Machine.load();
  return { compile: (code) => new QuickJsScript(machine, code) };
}

class QuickJsScript implements Script {
  private readonly backoffs = { onEvent: new Backoff('onEvent'), onTimeout: new Backoff('onTimeout') };
  private loaded: { realm: Realm; generation: number } | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly code: string
  ) {
    const reply = this.send(LOAD_REQUEST);
    if (!('json' in reply)) {
      this.dispose();
      throw new DefinitionFault(`the script does not load: ${'thrown' in reply ? reply.thrown : reply.message}`);
    }
  }

  onEvent(event: Fields, session: ScriptSession, nowMs: number): ScriptOutcome {
    return this.call('onEvent', [event], session, nowMs);
  }

  onTimeout(session: ScriptSession, nowMs: number, ignoresPause = false): ScriptOutcome {
    return this.call('onTimeout', [], session, nowMs, ignoresPause);
  }

  dispose(): void {
    this.machine.run(() => this.liveRealm()?.dispose());
    this.loaded = undefined;
  }

  private call(hook: Hook, args: Fields[], session: ScriptSession, nowMs: number, ignoresPause = false): ScriptOutcome {
    const backoff = this.backoffs[hook];
    const key = JSON.stringify(session.key);
    const pause = ignoresPause ? undefined : backoff.pauseOf(key, nowMs);
    // A timeout can wait for the end of a pause, but an event would be rejected.
    if (pause && (hook === 'onTimeout' || !backoff.allowsShortCall(key, nowMs))) {
      throw pause;
    }
    const reply = this.send(writeRequest(hook, args, session, nowMs), pause ? SHORT_TIME_LIMIT_MS : TIME_LIMIT_MS);
    if (reply instanceof LimitPassed && pause) {
      backoff.failedShortCall(key, reply instanceof OutOfTime, nowMs);
      throw pause;
    }
    if (reply instanceof LimitPassed) {
      backoff.passedLimit(key, reply.message, nowMs);
      throw new Rejection(`${hook} was stopped: ${reply.message}`);
    }
    if ('thrown' in reply) {
      throw new Rejection(`${hook} threw ${reply.thrown}`);
    }
    backoff.succeeded(key);
    return readReply(hook, reply.json);
  }

  /**
   * A call changes nothing, so one that ran out of time without having had the processor is simply made again. So is
   * any load: other threads' work can hide that it was starved, and a stored solution must not fail to open for that.
   */
  private send(request: string, limitMs = TIME_LIMIT_MS, triesLeft = MAX_TRIES - 1): Reply | LimitPassed {
    const before = process.cpuUsage();
    const reply = this.machine.run(() => (this.liveRealm() ?? this.load()).call(request, limitMs));
    const deservesRetry =
      reply instanceof OutOfTime &&
      (request === LOAD_REQUEST || process.cpuUsage(before).user / 1000 < TIME_LIMIT_MS / 2);
    return deservesRetry && triesLeft > 0 ? this.send(request, limitMs, triesLeft - 1) : reply;
  }

  private liveRealm(): Realm | undefined {
    return this.loaded?.generation === this.machine.generation ? this.loaded.realm : undefined;
  }

  private load(): Realm {
    const realm = new Realm(this.machine.newContext(), this.code);
    this.loaded = { realm, generation: this.machine.generation };
    return realm;
  }
}
