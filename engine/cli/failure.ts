import { getSystemErrorMap } from 'node:util';

import { Problem } from '../model/api/problem';
import { RequestFault } from '../values/errors';

export const EXIT_CODES = { failed: 1, rejected: 2 } as const;

/** Ends the command with this message. */
export class Failure extends Error {}

function isSystemError(error: unknown): error is NodeJS.ErrnoException & { errno: number } {
  return error instanceof Error && 'errno' in error && 'syscall' in error;
}

/** A stack is shown only for what is a fault of Weir's own. */
export function explain(error: unknown): string {
  if (error instanceof TypeError || error instanceof RangeError || error instanceof ReferenceError) {
    return error.stack ?? error.message;
  }
  return error instanceof Error ? error.message : String(error);
}

/** Runs work on a file, so that what goes wrong is told with the file's name, and its line where that is known. */
export async function concerning<Result>(file: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Problem && error.extensions.errors) {
      const lines = error.extensions.errors.map(
        ({ line, column, path, message }) => `${file}:${line}:${column}: ${path && `${path}: `}${message}`
      );
      throw new Failure(lines.join('\n'));
    }
    if (error instanceof Problem || error instanceof RequestFault) {
      throw new Failure(`${file}: ${error.message}`);
    }
    throw isSystemError(error)
      ? new Failure(`${file}: ${getSystemErrorMap().get(error.errno)?.[1] ?? error.code}`)
      : error;
  }
}
