import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';

import type { ScriptSession } from '../operators/script/sandbox';

import { calculate, CALCULATIONS } from './calculations';
import { LimitPassed, outOfMemory, outOfTime } from './limits';
import { PRELUDE, wrapScript } from './prelude';
import type { TextCalls } from './text-calls';

const SCRIPT_FILE = 'script';
const SCRIPT_LINE = /[ (]script:(\d+)/;
const LONGEST_MESSAGE = 500;

/** QuickJS asks every 10,000 steps. A call that has done less than this was held up by the machine, not by itself. */
const FEWEST_POLLS = 50;

/** What the script answered, or why it did not. */
export type Reply = { json: string } | { thrown: string };

/** One script, loaded into a context of its own. It is only used inside `Machine.run`. */
export class Realm {
  private readonly dispatch: QuickJSHandle;
  private readonly lineCount: number;
  private evaluate: QuickJSHandle | undefined;
  private deadline = Infinity;
  private polls = 0;
  private interrupted = false;
  private session: ScriptSession | undefined;

  constructor(
    private readonly context: QuickJSContext,
    private readonly textCalls: TextCalls,
    private readonly code: string
  ) {
    this.lineCount = code.split('\n').length;
    const handles = [
      context.unwrapResult(context.evalCode(PRELUDE, 'prelude', { type: 'global' })),
      context.newFunction('calculate', (name, a, b) =>
        context.newString(calculate(context.getString(name), context.getString(a), context.getString(b)))
      ),
      context.newString(JSON.stringify([...CALCULATIONS.keys()])),
      context.newFunction('readMeta', () => context.newString(JSON.stringify(this.session?.meta() ?? null))),
    ] as const;
    const [prelude, ...parameters] = handles;
    this.dispatch = context.unwrapResult(context.callFunction(prelude, context.undefined, parameters));
    handles.forEach((handle) => handle.dispose());
    context.runtime.setInterruptHandler(() => this.isOverdue());
  }

  /** Throws a LimitPassed, after which the realm is of no more use. */
  call(request: string, limitMs: number, session?: ScriptSession): Reply {
    const { context } = this;
    this.session = session;
    this.deadline = performance.now() + limitMs;
    this.polls = 0;
    if (!this.evaluate) {
      const loaded = context.evalCode(wrapScript(this.code), SCRIPT_FILE, { type: 'global' });
      if (loaded.error) {
        return this.failure(loaded.error);
      }
      this.evaluate = loaded.value;
    }
    const answer = this.textCalls.call(context, this.dispatch, this.evaluate, request);
    return typeof answer === 'string' ? { json: answer } : this.failure(answer);
  }

  dispose(): void {
    this.evaluate?.dispose();
    this.dispatch.dispose();
    this.context.dispose();
  }

  private isOverdue(): boolean {
    this.interrupted ||= ++this.polls >= FEWEST_POLLS && performance.now() > this.deadline;
    return this.interrupted;
  }

  private failure(error: QuickJSHandle): Reply {
    const thrown: unknown = error.consume((handle) => this.context.dump(handle));
    const { name, message, stack } = Object(thrown) as Partial<Error>;
    const line = SCRIPT_LINE.exec(String(stack))?.[1];
    const where = line === undefined ? '' : ` (line ${Math.min(Number(line), this.lineCount)})`;
    // With no memory left for an error, QuickJS throws null; with none left to describe that, it is empty.
    const isOutOfMemory = message === 'out of memory' || thrown === null || thrown === '';
    if (this.interrupted || isOutOfMemory) {
      throw new LimitPassed((this.interrupted ? outOfTime() : outOfMemory()).message + where);
    }
    const text = typeof message === 'string' ? `${name ?? 'Error'}: ${message}` : JSON.stringify(thrown);
    return { thrown: String(text).slice(0, LONGEST_MESSAGE).toWellFormed() + where };
  }
}
