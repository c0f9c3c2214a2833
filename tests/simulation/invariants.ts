import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';

import { UNKNOWN } from './model/measures';
import type { Rig } from './rig';

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** Names the first place where two values differ, since they are too large to read whole. */
export function checkSame(actual, expected, path: string) {
  if (expected === UNKNOWN || isDeepStrictEqual(actual, expected)) {
    return;
  }
  if ([actual, expected].every((value) => value && typeof value === 'object') && actual.length === expected.length) {
    Object.keys({ ...actual, ...expected }).forEach((key) => checkSame(actual[key], expected[key], `${path}.${key}`));
  } else {
    assert.fail(`${path}\n       is ${JSON.stringify(actual)}\nshould be ${JSON.stringify(expected)}`);
  }
}

/** What must hold whenever the engine has nothing left to do, however its work was interleaved. */
export function checkAccounts({ streams }, nowMs: number) {
  for (const { functions } of streams) {
    for (const { name: functionName, events, sessions } of functions) {
      const { in: arrived, ...outcomes } = events;
      assert.equal(arrived, sum(Object.values(outcomes)), `${functionName} accounts for ${JSON.stringify(events)}`);
      assert.ok(
        Math.min(...Object.values(events)) >= 0,
        `${functionName} has a negative count: ${JSON.stringify(events)}`
      );
      assert.equal(events.open, sum(sessions.map(({ count }) => count)), `${functionName} miscounts its open events`);
      const overdue = sessions.find(({ timeoutAt }) => timeoutAt !== null && Date.parse(timeoutAt) <= nowMs);
      assert.ok(!overdue, `${functionName} has not released ${JSON.stringify(overdue)}`);
    }
  }
}

/** A start puts timeouts off, and nothing else may differ. */
export async function checkStored(rig: Rig, inMemory) {
  const untimed = (seen) => JSON.parse(JSON.stringify(seen, (key, value) => (key === 'timeoutAt' ? 0 : value)));
  checkSame(untimed(await rig.storedSnapshot()), untimed(inMemory), 'stored solution');
}
