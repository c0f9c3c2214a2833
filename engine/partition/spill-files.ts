import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';

import type { Settings } from '../model/settings';
import type { SpillSpace, SpillFile } from '../state/spill';

type Warn = (message: string) => void;

/** For state that is dropped unclosed, as when its recovery fails half way. */
const abandoned = new FinalizationRegistry(closeSync);

/** It loses its name before it has any content, so the system frees it when the process ends, however it ends. */
class UnnamedFile implements SpillFile {
  private descriptor: number | undefined;
  private length = 0;
  private isClosed = false;

  constructor(
    private readonly folder: string,
    private readonly warn: Warn
  ) {}

  append(bytes: Uint8Array): boolean {
    if (this.isClosed) {
      return false;
    }
    try {
      const descriptor = this.descriptor ?? this.open();
      for (let done = 0; done < bytes.length;) {
        done += writeSync(descriptor, bytes, done, bytes.length - done, this.length + done);
      }
    } catch (error) {
      this.warn(`State stays in memory, since ${this.folder} takes no spill file: ${(error as Error).message}`);
      return false;
    }
    this.length += bytes.length;
    return true;
  }

  read(offset: number, into: Uint8Array): void {
    if (this.descriptor === undefined || readSync(this.descriptor, into, 0, into.length, offset) < into.length) {
      throw new Error(`A spill file in ${this.folder} ends before byte ${offset + into.length}`);
    }
  }

  close(): void {
    this.isClosed = true;
    if (this.descriptor !== undefined) {
      abandoned.unregister(this);
      closeSync(this.descriptor);
      this.descriptor = undefined;
    }
  }

  private open(): number {
    const path = join(this.folder, `weir-spill-${randomUUID()}`);
    this.descriptor = openSync(path, 'wx+', 0o600);
    abandoned.register(this, this.descriptor, this);
    unlinkSync(path);
    return this.descriptor;
  }
}

export function spillSpaceIn(folder: string, { spillAboveKb }: Pick<Settings, 'spillAboveKb'>, warn: Warn): SpillSpace {
  return { spillAboveBytes: spillAboveKb * 1024, create: () => new UnnamedFile(folder, warn) };
}
