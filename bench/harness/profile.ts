import { readFileSync, readdirSync, rmSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join, resolve } from 'node:path';

import { options } from './options';

const SHOWN = 25;

/** The clock of a profile's samples. */
export function monotonicUs(): number {
  return Number(process.hrtime.bigint() / 1000n);
}

function selfTimesUs(profile: Profiler.Profile, fromUs: number, toUs: number): Map<string, number> {
  const names = new Map(
    profile.nodes.map(({ id, callFrame: { functionName, url, lineNumber } }) => [
      id,
      `${functionName || '(anonymous)'} ${url && `${url.replace(/^.*\//, '')}:${lineNumber + 1}`}`,
    ])
  );
  const times = new Map<string, number>();
  let atUs = profile.startTime;
  profile.samples?.forEach((id, index) => {
    const deltaUs = profile.timeDeltas?.[index] ?? 0;
    const name = names.get(id) ?? '';
    atUs += deltaUs;
    if (atUs >= fromUs && atUs <= toUs && !name.startsWith('(idle)')) {
      times.set(name, (times.get(name) ?? 0) + deltaUs);
    }
  });
  return times;
}

/** The CPU profiles of one process, a file for each thread. Node writes them when it exits by itself. */
export class Profile {
  readonly nodeArguments: string[];

  private constructor(private readonly folder: string) {
    rmSync(folder, { recursive: true, force: true });
    this.nodeArguments = ['--cpu-prof', `--cpu-prof-dir=${folder}`];
  }

  static ifAsked(name: string): Profile | undefined {
    return options.profile === undefined ? undefined : new Profile(resolve(options.profile, `${name}.profiles`));
  }

  /** Prints the functions that took the most time of their own between two readings of `monotonicUs`. */
  print(fromUs = 0, toUs = Infinity): void {
    for (const file of readdirSync(this.folder).map((name) => join(this.folder, name))) {
      const times = [...selfTimesUs(JSON.parse(readFileSync(file, 'utf8')), fromUs, toUs)];
      const busyUs = times.reduce((sum, [, us]) => sum + us, 0);
      console.error(`\n${file}: busy for ${Math.round(busyUs / 1000)} ms`);
      for (const [name, us] of times.sort((one, other) => other[1] - one[1]).slice(0, SHOWN)) {
        console.error(`${((100 * us) / busyUs).toFixed(1).padStart(5)} %  ${name}`);
      }
    }
  }
}
