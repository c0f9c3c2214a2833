import type { EventCall, Sandbox, Script, ScriptAnswer, ScriptSession } from '../operators/script/sandbox';
import { DefinitionFault, Rejection } from '../values/errors';

import { Backoff } from './backoff';
import { LOAD_REQUEST, readReply, writeRequest, type Hook } from './exchange';
import { LimitPassed, OutOfTime, SHORT_TIME_LIMIT_MS, TIME_LIMIT_MS } from './limits';
import { Machine } from './machine';
import { Realm, type Reply } from './realm';

const MAX_TRIES = 4;

/** The hard time limit is for one entry into the machine, so calls share an entry only in its first moments. */
const SHARED_ENTRY_MS = 20;

type CallAt = (earlier: readonly ScriptAnswer[]) => ScriptSession | EventCall;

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
    const reply = this.runTopLevel();
    if (!('json' in reply)) {
      this.dispose();
      throw new DefinitionFault(`the script does not load: ${'thrown' in reply ? reply.thrown : reply.message}`);
    }
  }

  onEvents(count: number, callAt: CallAt, nowMs: number): ScriptAnswer[] {
    return this.call('onEvent', count, callAt, nowMs, false);
  }

  onTimeout(session: ScriptSession, nowMs: number, ignoresPause = false): ScriptAnswer {
    return this.call('onTimeout', 1, () => session, nowMs, ignoresPause)[0] as ScriptAnswer;
  }

  dispose(): void {
    this.machine.run(() => this.liveRealm()?.dispose());
    this.loaded = undefined;
  }

  /** A call changes nothing, so one that ran out of time without having had the processor is simply made again. */
  private call(
    hook: Hook,
    count: number,
    callAt: CallAt,
    nowMs: number,
    ignoresPause: boolean,
    tries = 1
  ): ScriptAnswer[] {
    const backoff = this.backoffs[hook];
    const answers: ScriptAnswer[] = [];
    let call = callAt(answers);
    const pause = ignoresPause ? undefined : backoff.pauseOf(call.key, nowMs);
    // A timeout can wait for the end of a pause, but an event would be rejected.
    if (pause && (hook === 'onTimeout' || !backoff.allowsShortCall(call.key, nowMs))) {
      return [pause];
    }

    const goodKeys: string[] = [];
    const before = process.cpuUsage();
    const limit = this.machine.run(() => {
      const realm = this.liveRealm() ?? this.load();
      const lastStartMs = performance.now() + SHARED_ENTRY_MS;
      for (;;) {
        const reply = realm.call(writeRequest(call, nowMs), pause ? SHORT_TIME_LIMIT_MS : TIME_LIMIT_MS, call);
        if ('json' in reply) {
          goodKeys.push(call.key);
        }
        answers.push('json' in reply ? readReply(hook, reply.json) : new Rejection(`${hook} threw ${reply.thrown}`));
        if (pause || answers.length === count || performance.now() > lastStartMs || !this.machine.hasRoom()) {
          return;
        }
        call = callAt(answers);
        if (backoff.isPaused(call.key, nowMs)) {
          return;
        }
      }
    });
    goodKeys.forEach((key) => backoff.succeeded(key));

    if (!limit || answers.length === count) {
      return answers;
    }
    if (limit instanceof OutOfTime && process.cpuUsage(before).user / 1000 < TIME_LIMIT_MS / 2 && tries < MAX_TRIES) {
      return answers.length > 0 ? answers : this.call(hook, count, callAt, nowMs, ignoresPause, tries + 1);
    }
    if (pause) {
      backoff.failedShortCall(call.key, limit instanceof OutOfTime, nowMs);
      return [pause];
    }
    backoff.passedLimit(call.key, limit.message, nowMs);
    return [...answers, new Rejection(`${hook} was stopped: ${limit.message}`)];
  }

  /** Other threads' work can hide that it was starved, and a stored solution must not fail to open for that. */
  private runTopLevel(tries = 1): Reply | LimitPassed {
    const reply = this.machine.run(() => (this.liveRealm() ?? this.load()).call(LOAD_REQUEST, TIME_LIMIT_MS));
    return reply instanceof OutOfTime && tries < MAX_TRIES ? this.runTopLevel(tries + 1) : reply;
  }

  private liveRealm(): Realm | undefined {
    return this.loaded?.generation === this.machine.generation ? this.loaded.realm : undefined;
  }

  private load(): Realm {
    const realm = new Realm(this.machine.newContext(), this.machine.textCalls, this.code);
    this.loaded = { realm, generation: this.machine.generation };
    return realm;
  }
}
