import {
  type EitherFFI,
  type JSValuePointer,
  Lifetime,
  type QuickJSContext,
  type QuickJSEmscriptenModule,
  type QuickJSHandle,
  type QuickJSRuntime,
} from 'quickjs-emscripten-core';

import { outOfMemory } from './limits';

/** The library's pointers are numbers with a type of their own for each use. */
type Pointer = never;

const ARGUMENTS_BYTES = 8;

/**
 * Calls functions from text to text through QuickJS's C interface. The library's own way, with a handle for each
 * value and text copied by the character, takes as long as a small hook does.
 */
export class TextCalls {
  private view: Buffer = Buffer.alloc(0);

  constructor(
    private readonly ffi: EitherFFI,
    private readonly emscripten: QuickJSEmscriptenModule,
    private readonly memory: { readonly buffer: ArrayBuffer }
  ) {}

  /** What `callee(first, text)` returns, or a handle of what it throws. The text holds no NUL. */
  call(context: QuickJSContext, callee: QuickJSHandle, first: QuickJSHandle, text: string): string | QuickJSHandle {
    const { ffi, emscripten } = this;
    const ctx = context['ctx'].value;
    const length = Buffer.byteLength(text);
    const block = emscripten._malloc(ARGUMENTS_BYTES + length + 1);
    if (block === 0) {
      throw outOfMemory();
    }
    const start = block + ARGUMENTS_BYTES;
    this.bytes[start + this.bytes.write(text, start, length)] = 0;
    const argument = ffi.QTS_NewString(ctx, start as Pointer);
    this.bytes.writeUInt32LE(first.value, block);
    this.bytes.writeUInt32LE(argument, block + 4);
    const result = ffi.QTS_Call(ctx, callee.value, context.undefined.value, 2, block as Pointer) as JSValuePointer;
    ffi.QTS_FreeValuePointer(ctx, argument);
    emscripten._free(block);

    const error = ffi.QTS_ResolveException(ctx, result);
    const characters = error ? 0 : ffi.QTS_GetString(ctx, result);
    ffi.QTS_FreeValuePointer(ctx, result);
    if (error) {
      const free = (): void => ffi.QTS_FreeValuePointer(ctx, error);
      return new Lifetime<JSValuePointer, JSValuePointer, QuickJSRuntime>(error, undefined, free, context.runtime);
    }
    if (characters === 0) {
      throw outOfMemory();
    }
    const reply = this.bytes.toString('utf8', characters, this.bytes.indexOf(0, characters));
    ffi.QTS_FreeCString(ctx, characters as Pointer);
    return reply;
  }

  /** Memory that grows leaves its earlier views empty. */
  private get bytes(): Buffer {
    return this.view.length > 0 ? this.view : (this.view = Buffer.from(this.memory.buffer));
  }
}
