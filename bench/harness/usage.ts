import { readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

export interface Usage {
  cpuSeconds: number;
  residentBytes: number;
  peakBytes: number;
  writtenBytes: number;
}

/** The fields of /proc/PID/stat from `from` on, counted from the state, are a user and a system time. */
function cpuSecondsOf(pid: number, from: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(from);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Of all the children of this process that have ended. */
export function endedChildrenCpuSeconds(): number {
  return cpuSecondsOf(process.pid, 13);
}

/** What a running process has used so far, with all its threads. Linux only. */
export function usageOf(pid: number): Usage {
  const read = (name: string): string => readFileSync(`/proc/${pid}/${name}`, 'utf8');
  const field = (file: string, name: string): number =>
    Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(read(file))?.[1]);
  return {
    cpuSeconds: cpuSecondsOf(pid, 11),
    residentBytes: field('status', 'VmRSS') * 1024,
    peakBytes: field('status', 'VmHWM') * 1024,
    writtenBytes: field('io', 'wchar'),
  };
}
