import path from 'node:path';
import { Worker } from 'node:worker_threads';

import { Unreadable } from '../../batch/unreadable';
import { Problem } from '../../model/api/problem';
import type { ScanAhead } from '../pieces';
import type { Scan } from '../reader';

import type { ReaderSetup, ScanReply, ScanRequest } from './messages';

/** A bundle has that of thread.ts beside it. The source needs its compiler on the thread too. */
const ENTRY = __filename.endsWith('.ts')
  ? { file: 'thread.ts', execArgv: ['--require', 'tsx/cjs'] }
  : { file: 'decode-thread.js', execArgv: undefined };

const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 256 };

function scanOf(reply: ScanReply, bytes: Uint8Array): Scan {
  if ('refusal' in reply) {
    throw new Problem(reply.refusal.status, reply.refusal.message);
  }
  const { scan, text } = reply;
  for (const { unreadable } of scan.blocks) {
    unreadable.forEach((copy, row) => unreadable.set(row, new Unreadable(copy.text, copy.reason)));
  }
  return { ...scan, text: Array.isArray(text) ? bytes.subarray(...text) : text };
}

/** Runs readers of events on a thread. It keeps the process alive only while it has work. */
export class ScanThread {
  /** Why it has ended, if it has. */
  failure: Error | undefined;
  private readonly worker: Worker;
  private readonly waiting: Array<{ resolve(reply: ScanReply): void; reject(error: Error): void }> = [];
  private readers = 0;

  constructor() {
    const { file, execArgv } = ENTRY;
    this.worker = new Worker(path.join(__dirname, file), { execArgv, resourceLimits: RESOURCE_LIMITS });
    this.worker.on('message', (reply: ScanReply) => {
      this.waiting.shift()?.resolve(reply);
      if (this.waiting.length === 0) {
        this.worker.unref();
      }
    });
    this.worker.on('error', (error) => this.fail(error));
    this.worker.on('exit', () => this.fail(new Error('The thread that reads events has ended')));
    this.worker.unref();
  }

  /** How many pieces it has yet to answer. */
  get load(): number {
    return this.waiting.length;
  }

  /** As `EventReader.read`. The bytes are copied: handing a buffer over would slow all of this thread's typed arrays. */
  open(setup: ReaderSetup): ScanAhead {
    const reader = this.readers++;
    return async (bytes, last) => {
      if (this.failure) {
        throw this.failure;
      }
      this.worker.postMessage({ ...setup, reader, bytes, last } satisfies ScanRequest);
      this.worker.ref();
      return scanOf(await new Promise((resolve, reject) => this.waiting.push({ resolve, reject })), bytes);
    };
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.waiting.splice(0).forEach(({ reject }) => reject(error));
  }
}
