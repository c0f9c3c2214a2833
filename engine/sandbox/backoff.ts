import { LRUCache } from 'lru-cache';

import { SECOND_MS } from '../model/duration';
import { HookPaused } from '../operators/script/sandbox';

/** How many calls may pass a limit in a row, and how long it takes to earn one more. */
interface Terms {
  strikes: number;
  earnMs: number;
}

/** One session runs out sooner than the hook, so that it cannot stop the others. */
const SESSION_TERMS: Terms = { strikes: 3, earnMs: 30 * SECOND_MS };
const HOOK_TERMS: Terms = { strikes: 5, earnMs: 5 * SECOND_MS };

/** For the short calls with which a paused hook still serves healthy groups. */
const SHORT_TERMS: Terms = { strikes: 20, earnMs: SECOND_MS };

/** Good calls earn too, so that rare bad events in one large batch never add up to a pause. */
const GOOD_CALLS_PER_STRIKE = 100;

const REMEMBERED_SESSIONS = 100;

/** A leaky bucket. */
class Allowance {
  /** When all strikes will have been earned back. */
  private clearAtMs = -Infinity;

  constructor(private readonly terms: Terms) {}

  pauseMs(nowMs: number): number {
    const { strikes, earnMs } = this.terms;
    // A clock that jumps back must not lengthen the pause.
    this.clearAtMs = Math.min(this.clearAtMs, nowMs + strikes * earnMs);
    return this.clearAtMs - nowMs - (strikes - 1) * earnMs;
  }

  strike(nowMs: number, count = 1): void {
    this.clearAtMs = Math.max(this.clearAtMs, nowMs) + count * this.terms.earnMs;
  }

  reward(): void {
    this.clearAtMs -= this.terms.earnMs / GOOD_CALLS_PER_STRIKE;
  }
}

/** Keeps a hook that passes its limits again and again from holding the engine for that long each time. */
export class Backoff {
  private readonly hook = new Allowance(HOOK_TERMS);
  private readonly shortCalls = new Allowance(SHORT_TERMS);
  private readonly sessions = new LRUCache<string, Allowance>({ max: REMEMBERED_SESSIONS });
  private lastReason = '';

  constructor(private readonly name: string) {}

  /** Why the hook may not have a full call, for this key or for all. */
  pauseOf(key: string, nowMs: number): HookPaused | undefined {
    const hookMs = this.hook.pauseMs(nowMs);
    const pauseMs = Math.max(hookMs, this.sessionPauseMs(key, nowMs));
    if (pauseMs <= 0) {
      return undefined;
    }
    const scope = hookMs > 0 ? '' : ' for this session';
    const seconds = Math.ceil(pauseMs / SECOND_MS);
    return new HookPaused(
      `${this.name} is paused${scope} for ${seconds} s after repeated failures: ${this.lastReason}`,
      hookMs > 0
    );
  }

  /** Unlike `pauseOf`, it may be cut short at any point. */
  isPaused(key: string, nowMs: number): boolean {
    return (
      this.hook.pauseMs(nowMs) > 0 || (this.sessions.size > 0 && (this.sessions.peek(key)?.pauseMs(nowMs) ?? 0) > 0)
    );
  }

  allowsShortCall(key: string, nowMs: number): boolean {
    return this.shortCalls.pauseMs(nowMs) <= 0 && this.sessionPauseMs(key, nowMs) <= 0;
  }

  passedLimit(key: string, reason: string, nowMs: number): void {
    this.strikeSession(key, nowMs);
    this.hook.strike(nowMs);
    this.lastReason = reason;
  }

  /** One that was stuck in a built-in function was not short, and uses up all the others. */
  failedShortCall(key: string, wasLong: boolean, nowMs: number): void {
    this.strikeSession(key, nowMs);
    this.shortCalls.strike(nowMs, wasLong ? SHORT_TERMS.strikes : 1);
  }

  succeeded(key: string): void {
    this.sessions.get(key)?.reward();
    this.hook.reward();
    this.shortCalls.reward();
  }

  private sessionPauseMs(key: string, nowMs: number): number {
    return this.sessions.get(key)?.pauseMs(nowMs) ?? 0;
  }

  private strikeSession(key: string, nowMs: number): void {
    const session = this.sessions.get(key) ?? new Allowance(SESSION_TERMS);
    this.sessions.set(key, session);
    session.strike(nowMs);
  }
}
