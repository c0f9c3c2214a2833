import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 20;
const GIVE_UP_MS = 120_000;

export async function until(isDone: () => boolean | Promise<boolean>): Promise<void> {
  const endMs = performance.now() + GIVE_UP_MS;
  while (!(await isDone())) {
    if (performance.now() > endMs) {
      throw new Error(`Still waiting after ${GIVE_UP_MS / 1000} s for ${isDone}`);
    }
    await sleep(POLL_MS);
  }
}
