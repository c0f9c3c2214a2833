import { Rejection } from '../../values/errors';
import type { Fields, Value } from '../../values/value';

/** What a script sees of its session. */
export interface ScriptSession {
  /** `session.key`, as JSON. */
  key: string;
  /** `session.data`, as JSON. */
  data: string;
  /** Few scripts read it, so it is made only for those that do. */
  meta(): Fields;
}

export interface EventCall extends ScriptSession {
  /** The event, as JSON. */
  event: string;
}

/** What one call of a hook asks for. The script itself changes nothing. */
export interface ScriptOutcome {
  /** `session.data` after the call, as JSON. */
  data: string;
  records: readonly Fields[];
  /** The time that the script gave each record, unread, or null. Absent if it gave none. */
  times?: Value[] | undefined;
  end: 'open' | 'flush' | 'discard';
  /** Null clears the timeout; undefined leaves it as it is. */
  timeoutAtMs: number | null | undefined;
}

/** The hook got no fair try, since earlier calls kept passing its limits: those of any groups, or of this one. */
export class HookPaused extends Rejection {
  constructor(
    reason: string,
    readonly isForAll: boolean
  ) {
    super(reason);
  }
}

/** A Rejection names the line at which the script threw or passed a limit. */
export type ScriptAnswer = ScriptOutcome | Rejection;

export interface Script {
  /**
   * Calls `onEvent` for the first of `count` events, and for as many more as fit in a moment, since entering
   * the sandbox costs far more than a call. A time limit can stop `callAt` at any point, so it must change nothing that
   * outlasts this. It is given the answers so far.
   */
  onEvents(count: number, callAt: (earlier: readonly ScriptAnswer[]) => EventCall, nowMs: number): ScriptAnswer[];
  onTimeout(session: ScriptSession, nowMs: number, ignoresPause?: boolean): ScriptAnswer;
  dispose(): void;
}

export interface Sandbox {
  /** Throws a DefinitionFault if the code does not load or defines no `onEvent`. */
  compile(code: string): Script;
}
