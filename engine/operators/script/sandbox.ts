import { Rejection } from '../../values/errors';
import type { Fields, Value } from '../../values/value';

/** What a script sees of its session. */
export interface ScriptSession {
  key: Value;
  /** `session.data`, as JSON. */
  data: string;
  meta: Fields;
}

/** What one call of a hook asks for. The script itself changes nothing. */
export interface ScriptOutcome {
  /** `session.data` after the call, as JSON. */
  data: string;
  records: Fields[];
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

/** Both hooks throw a Rejection, naming the line, if the script throws or passes a limit. */
export interface Script {
  onEvent(event: Fields, session: ScriptSession, nowMs: number): ScriptOutcome;
  onTimeout(session: ScriptSession, nowMs: number, ignoresPause?: boolean): ScriptOutcome;
  dispose(): void;
}

export interface Sandbox {
  /** Throws a DefinitionFault if the code does not load or defines no `onEvent`. */
  compile(code: string): Script;
}
