import vm from 'node:vm';

import variant from '@jitl/quickjs-singlefile-cjs-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSEmscriptenModule,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';

import { CALL_MEMORY_BYTES, HARD_TIME_LIMIT_MS, LimitPassed, MEMORY_BYTES, outOfTime, STACK_BYTES } from './limits';
import { TextCalls } from './text-calls';

interface Memory {
  readonly buffer: ArrayBuffer;
}

/** TypeScript declares this global only with the browser's. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => Memory };

const PAGE_BYTES = 65_536;
const INITIAL_PAGES = 256;

/**
 * The one WebAssembly instance in which all scripts run. A call that is cut short leaves its memory in any state, and
 * a new instance can only be had asynchronously, so the memory is then put back to how it was at the start.
 */
export class Machine {
  /** Rises with each reset. Contexts of an earlier generation are gone, and must not even be disposed of. */
  generation = 0;
  readonly textCalls: TextCalls;

  private pristine: Uint8Array | undefined;
  private readonly watched = vm.createContext({ task: undefined });
  private readonly runTask = new vm.Script('task()');
  private readonly runKeepingStack: (argument: string) => unknown;

  private constructor(
    private readonly quickJs: QuickJSWASMModule,
    private readonly emscripten: QuickJSEmscriptenModule,
    private readonly memory: Memory
  ) {
    // The C stack pointer lies outside the memory. Emscripten restores it after a wrapped call that takes a string.
    Object.assign(emscripten, { _runWatched: () => this.runWatched() });
    this.runKeepingStack = emscripten.cwrap('runWatched', null, ['string']);
    this.textCalls = new TextCalls(quickJs.getFFI(), emscripten, memory);
  }

  static async load(): Promise<Machine> {
    const memory = new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum: MEMORY_BYTES / PAGE_BYTES });
    const started: QuickJSEmscriptenModule[] = [];
    const emscriptenModule = { printErr() {}, postRun: [(module: QuickJSEmscriptenModule) => started.push(module)] };
    const quickJs = await newQuickJSWASMModuleFromVariant(
      newVariant(variant, { wasmMemory: memory, emscriptenModule: emscriptenModule as object })
    );
    return new Machine(quickJs, started[0] as QuickJSEmscriptenModule, memory);
  }

  /** A context with a runtime of its own: the language's built-ins, and nothing of the host. */
  newContext(): QuickJSContext {
    const context = this.quickJs.newContext();
    context.runtime.setMaxStackSize(STACK_BYTES);
    return context;
  }

  /** All use of contexts goes through here. If the task throws, the machine is reset. */
  run<Result>(task: () => Result): Result | LimitPassed {
    this.pristine ??= new Uint8Array(this.memory.buffer.slice(0));
    if (!this.hasRoom()) {
      this.reset();
    }
    this.watched.task = task;
    const ended = this.runKeepingStack('') as { result: Result } | { failure: unknown };
    if ('result' in ended) {
      return ended.result;
    }
    this.reset();
    return asLimit(ended.failure);
  }

  private runWatched(): { result: unknown } | { failure: unknown } {
    try {
      return { result: this.runTask.runInContext(this.watched, { timeout: HARD_TIME_LIMIT_MS, displayErrors: false }) };
    } catch (failure) {
      return { failure };
    }
  }

  /** Whether a call would find its share of memory free. */
  hasRoom(): boolean {
    const block = this.emscripten._malloc(CALL_MEMORY_BYTES);
    this.emscripten._free(block);
    return block !== 0;
  }

  private reset(): void {
    new Uint8Array(this.memory.buffer).set(this.pristine ?? []);
    this.generation++;
  }
}

function asLimit(failure: unknown): LimitPassed {
  if (failure instanceof LimitPassed) {
    return failure;
  }
  const { code, name, message } = failure as NodeJS.ErrnoException;
  if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
    return outOfTime();
  }
  return new LimitPassed(name === 'RangeError' ? 'stack overflow' : `it broke the sandbox: ${message}`);
}
