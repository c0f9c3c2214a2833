import { holdPromise } from './promise/promise';
import { scenarioOf } from './promise/scenario';

/** Each of these meets a fault that this test once found. A change to the scenarios changes what a seed does. */
const TELLING_SEEDS = {
  46: 'a recomputation that changes only the scale of a decimal',
  68: "a retraction after an edit of a value's operation",
  145: 'a recomputation while an event that was rejected after a window waits',
  224: 'the difference of a long number that is withdrawn and comes back',
  637: 'a correction with the id of a retracted event that one branch had rejected',
  806: 'a recomputation that changes only the scale of a zero',
  4018: 'a variance that has taken a value back is saved as one that never had it',
};

/** What has been seen to take effect, so that a change to the scenarios cannot leave a kind of step idle. */
const EFFECTS = [
  ...['operator', 'timeout', 'end', 'batchEnd', 'revision', 'retraction', 'recomputation'].map(
    (reason) => `a result is revised by ${reason}`
  ),
  ...['operator', 'revision', 'retraction', 'recomputation'].map((reason) => `a result is withdrawn by ${reason}`),
  ...['send', 'flush', 'retract', 'edit'].map((step) => `a commit fails in ${step}`),
  'a withdrawn result comes back',
  'a topology has several leaves',
];

it('gives what weir run gives, however late, flushed, restarted, retracted and recomputed', async () => {
  const effects = new Set();
  await holdPromise(1, 36, ({ effect }) => effects.add(effect));
  expect([...effects]).toEqual(expect.arrayContaining(EFFECTS));
}, 180_000);

it.each(Object.entries(TELLING_SEEDS))('keeps the promise in seed %s: %s', async (seed) => {
  await expect(holdPromise(Number(seed), 1)).resolves.toBeUndefined();
});

it('keeps the promise for leaves that no aggregate feeds', async () => {
  const effects = new Set();
  for (const seed of [47, 317]) {
    await holdPromise(seed, 1, ({ effect }) => effects.add(effect));
  }
  const kinds = ['retract', 'restore', 'recompute'];
  expect([...effects]).toEqual(
    expect.arrayContaining(kinds.map((kind) => `a leaf that no aggregate feeds is corrected by ${kind}`))
  );
}, 60_000);

it('makes the same scenario of a seed every time', () => {
  expect(scenarioOf(8)).toEqual(scenarioOf(8));
  expect(scenarioOf(8)).not.toEqual(scenarioOf(11));
});
