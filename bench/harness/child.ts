import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createInterface } from 'node:readline';

import { type Usage, endedChildrenCpuSeconds, usageOf } from './usage';

export interface Cost {
  wallSeconds: number;
  cpuSeconds: number;
}

/** What a Node program takes from its start to its end. It throws if the program fails. No other child may end meanwhile. */
export async function runToEnd(
  args: readonly string[],
  { stdoutFile = '/dev/null', env = {} }: { stdoutFile?: string; env?: Record<string, string> } = {}
): Promise<Cost> {
  const stdout = openSync(stdoutFile, 'w');
  const [startMs, before] = [performance.now(), endedChildrenCpuSeconds()];
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio: ['ignore', stdout, 'inherit'],
  });
  closeSync(stdout);
  const [code] = await once(child, 'exit');
  if (code !== 0) {
    throw new Error(`${args.join(' ')} ended with ${code}`);
  }
  return { wallSeconds: (performance.now() - startMs) / 1000, cpuSeconds: endedChildrenCpuSeconds() - before };
}

/** A process under measurement. It does not outlive the benchmark. */
export class Child {
  private readonly process: ChildProcess;
  private readonly lines: AsyncIterator<string>;
  private readonly ended: Promise<unknown>;

  constructor(command: string, args: readonly string[], env: Record<string, string> = {}) {
    const child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
    const kill = (): boolean => child.kill('SIGKILL');
    process.once('exit', kill);
    this.process = child;
    this.lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    this.ended = once(child, 'exit').finally(() => process.off('exit', kill));
  }

  get usage(): Usage {
    return usageOf(this.process.pid ?? 0);
  }

  async nextLine(): Promise<string> {
    const { value, done } = await this.lines.next();
    if (done) {
      throw new Error(`${this.process.spawnargs.join(' ')} ended early`);
    }
    return value;
  }

  async kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    this.process.kill(signal);
    await this.ended;
  }
}
