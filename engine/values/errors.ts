/** One event cannot be used. It is kept with this message, and the rest of its batch goes on. */
export class Rejection extends Error {
  constructor(reason: string) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(reason);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** For work in which errors are many and expected: taking its stack is most of what an error costs. */
export function withoutStacks<Outcome>(work: () => Outcome): Outcome {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** For a `catch` that handles only rejections: anything else is thrown on. */
export function asRejection(error: unknown): Rejection {
  if (error instanceof Rejection) {
    return error;
  }
  throw error;
}

export type DefinitionPath = ReadonlyArray<string | number>;

/** A definition fits its schema but cannot be compiled, such as one with a broken expression. */
export class DefinitionFault extends Error {
  constructor(
    message: string,
    readonly path: DefinitionPath = []
  ) {
    super(message);
  }
}

/** Compiles one part of a definition, so that a fault in it says where it lies. */
export function within<Compiled>(path: DefinitionPath, compile: () => Compiled): Compiled {
  try {
    return compile();
  } catch (error) {
    throw error instanceof DefinitionFault ? new DefinitionFault(error.message, [...path, ...error.path]) : error;
  }
}

/** What a caller asked for cannot be done, and nothing has changed. */
export class RequestFault extends Error {
  constructor(
    readonly kind: 'invalid' | 'notFound' | 'conflict' | 'unprocessable',
    message: string
  ) {
    super(message);
  }
}
