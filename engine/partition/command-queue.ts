import type { Settings } from '../model/settings';

import type { State } from './state';

const MAX_QUEUED_BYTES = 256 * 1024 * 1024;

/** Small enough that a few senders fill two commits, so that one's bodies are parsed while the other syncs. */
const MAX_SHARED_BYTES = 512 * 1024;
const MAX_SHARED_COMMANDS = 500;

/** What a command prepares takes more memory than what it holds. */
const MAX_PREPARED_BYTES = 1024 * 1024;

export interface CommandOptions {
  /** For input: the size of what it holds while it waits. Only input is turned away when the queue is full. */
  bytes?: number;
  /** It reads the store, or needs memory and the store to agree, so it shares its commit with no other. */
  alone?: boolean;
  /** What it waits for before its commit begins, since reads would see a commit that paused halfway. */
  ready?: Promise<unknown> | undefined;
  /** Work that needs no turn of its own, such as parsing. It is called at most once, if a commit leaves time for it. */
  prepare?: ((state: State) => void) | undefined;
}

/** Commands that wait for their turn, and which of them share a commit. */
export class CommandQueue<Queued extends CommandOptions> {
  private readonly waiting: Queued[] = [];
  private bytes = 0;
  /** How many at the front are prepared, and their size. */
  private prepared = { count: 0, bytes: 0 };

  constructor(private readonly settings: Pick<Settings, 'maxQueuedRequests'>) {}

  get length(): number {
    return this.waiting.length;
  }

  get isFull(): boolean {
    return this.waiting.length >= this.settings.maxQueuedRequests || this.bytes > MAX_QUEUED_BYTES;
  }

  push(queued: Queued): void {
    this.waiting.push(queued);
    this.bytes += queued.bytes ?? 0;
  }

  /** The commands of the next commit. */
  take(): Queued[] {
    let bytes = 0;
    let count = 0;
    for (const next of this.waiting) {
      const isShut = this.waiting[0]?.alone || bytes >= MAX_SHARED_BYTES || count >= MAX_SHARED_COMMANDS;
      if (count > 0 && (isShut || next.alone)) {
        break;
      }
      bytes += next.bytes ?? 0;
      count += 1;
    }
    this.bytes -= bytes;
    this.prepared = { count: 0, bytes: 0 };
    return this.waiting.splice(0, count);
  }

  prepare(state: State): void {
    const { waiting, prepared } = this;
    for (let next = waiting[prepared.count]; next; next = waiting[++prepared.count]) {
      if (prepared.bytes + (next.bytes ?? 0) > MAX_PREPARED_BYTES) {
        return;
      }
      prepared.bytes += next.bytes ?? 0;
      next.prepare?.(state);
      next.prepare = undefined;
    }
  }
}
