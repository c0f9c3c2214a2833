import { loadSandbox } from '../../engine/sandbox/quickjs';

import { Commands } from './commands';
import { SCRIPT } from './definitions';
import { FaultyStore } from './faulty-store';
import { runInLockstep } from './lockstep';
import { runMelee } from './melee';
import { Random } from './random';
import { Rig } from './rig';

/** Every solution has the same script, which keeps nothing between calls, so it is loaded once. */
async function keptScriptSandbox() {
  const script = (await loadSandbox()).compile(SCRIPT);
  script.dispose = () => undefined;
  return { compile: () => script };
}

/** Runs seeds, and throws at the first on which the engine does anything wrong. `note` is told of each step. */
export async function simulate(from: number, count: number, note: (step) => void = () => undefined) {
  const sandbox = await keptScriptSandbox();
  const store = new FaultyStore();
  try {
    for (let seed = from; seed < from + count; seed += 1) {
      note({ seed });
      await runSeed(seed, store, sandbox, note).catch((error) => {
        error.message = `Seed ${seed} failed: ${error.message}`;
        throw error;
      });
    }
  } finally {
    await store.close();
  }
}

async function runSeed(seed: number, store: FaultyStore, sandbox, note: (step) => void) {
  const random = new Random(Math.imul(seed, 0x2c1b3c6d));
  const isMelee = seed % 4 === 0;
  const rig = new Rig(store, sandbox, {
    compactAboveKb: 0,
    spillAboveKb: 0,
    ...(isMelee && { sliceSize: 1 + random.below(3) }),
  });
  store.empty();
  await rig.restart();
  try {
    await (isMelee ? runMelee : runInLockstep)(rig, random, new Commands(random, rig, seed % 5 === 3), note);
  } finally {
    await rig.runtime.close();
    rig.deferrals.dispose();
  }
}
