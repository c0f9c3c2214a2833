import { once } from 'node:events';

import { SingleBar } from 'cli-progress';

import { stringifyJson } from '../values/json';

const OUTPUT_CHUNK_LENGTH = 64 * 1024;
const QUIET_MS = 500;

let shownBar: SingleBar | undefined;

/** Messages quote data, which must not steer the terminal. */
function writeLine(output: NodeJS.WriteStream, message: string): void {
  clearProgress();
  output.write(`${message.replace(/(?!\n)\p{Cc}/gu, '\ufffd')}\n`);
}

/** Says something to the user, on standard error. */
export function tell(message: string): void {
  writeLine(process.stderr, message);
}

/** Prints a line of the command's outcome, on standard output. */
export function say(message: string): void {
  writeLine(process.stdout, message);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function clearProgress(): void {
  shownBar?.stop();
  shownBar = undefined;
}

/** Shows how far long work has come, if standard error is a terminal. `total` is undefined if it is not known. */
export function startProgress(label: string, total: number | undefined): (done: number, note: string) => void {
  const startedAt = performance.now();
  const format = total === undefined ? '{label} {note}' : '{label} [{bar}] {percentage}% {note}';
  return (done, note) => {
    if (!process.stderr.isTTY || performance.now() - startedAt < QUIET_MS) {
      return;
    }
    if (shownBar === undefined) {
      shownBar = new SingleBar({ format, barsize: 24, clearOnComplete: true, linewrap: true });
      shownBar.start(total ?? 0, done, { label, note });
    }
    shownBar.update(done, { note });
  };
}

/** Writes one JSON value a line to standard output. */
export class JsonLines {
  private pending = '';

  add(value: unknown): void {
    this.pending += `${stringifyJson(value)}\n`;
    if (this.pending.length >= OUTPUT_CHUNK_LENGTH) {
      this.write();
    }
  }

  /** Waits for a slow reader, so that output does not pile up in memory. */
  async flush(): Promise<void> {
    this.write();
    if (process.stdout.writableNeedDrain) {
      await once(process.stdout, 'drain');
    }
  }

  private write(): void {
    if (this.pending !== '') {
      if (process.stdout.isTTY) {
        clearProgress();
      }
      process.stdout.write(this.pending);
      this.pending = '';
    }
  }
}
