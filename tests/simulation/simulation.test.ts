import { plain } from './observer';
import { simulate } from './simulate';

/** Each of these meets a fault that the simulation once found. A change to the commands changes what a seed does. */
const TELLING_SEEDS = {
  25: 'the count of seen ids after a mend in a branch',
  75: 'a value that takes the name of a removed one',
  79: 'an undo after a rename',
  107: 'a rejected event, and a new function with the name of a removed one',
  110: 'the restart hold of an aggregator that a failed edit dropped',
  131: "a mended result that began before its leaf's other groups",
};

/** The run of seeds lacks some effects that these have. */
const FURTHER_SEEDS = [9, 243, 283, 313, 383];

/** What has been seen to take effect, so that a change to the commands cannot leave a kind of them idle. */
const EFFECTS = [
  ...['stream', 'function', 'value', 'topology', 'level', 'kpi'].map((kind) => `a ${kind} is renamed`),
  ...['openValues', 'seenIds', 'leaves', 'results'].map((what) => `an edit loses ${what}`),
  ...['define', 'rollback', 'pause', 'resend', 'mend', 'dismiss'].map((command) => `${command} between slices`),
  'a key is reordered',
  'an added value is null',
  'a lossy edit is refused',
  'a blocked edit is refused',
  'an edit flushes',
  'a dry run',
  'a rollback',
  'a table changes with the definition',
  'a paused stream refuses',
  'a re-sent event resumes',
  'a re-sent event starts again',
  'a re-send follows a rename',
  'an event is mended',
  'an event is mended in a branch',
  'a mend changes the time',
  'a mend changes the id',
  'an event is dismissed',
  'an id is free again',
  'a retry settles a waiting event',
  'a retry counts',
  'a retry goes to some places alone',
  'a leaf takes a result',
  'a leaf combines finer groups',
  'the wall clock jumps',
  ...['revised', 'withdrawn'].map((fate) => `a result is ${fate}`),
  ...['changes a later result', 'changes an open session', 'replaces a leaf', 'empties a leaf'].map(
    (effect) => `a revision ${effect}`
  ),
  'a revision settles a rejected one',
  'a revision keeps its row of an earlier table',
  'a revision passes a function that has been removed',
  'a rejected revision is re-sent',
  'a leaf is refilled',
];

it('agrees with the naive model through failing commits, restarts, edits, mends, retries and actions', async () => {
  const effects = new Set();
  const note = ({ effect }) => effect && effects.add(effect);
  await simulate(1001, 25, note);
  for (const seed of FURTHER_SEEDS) {
    await simulate(seed, 1, note);
  }
  expect([...effects]).toEqual(expect.arrayContaining(EFFECTS));
}, 180_000);

it.each(Object.entries(TELLING_SEEDS))('passes seed %s: %s', async (seed) => {
  await expect(simulate(Number(seed), 1)).resolves.toBeUndefined();
});

it('takes the same steps on every run of a seed', async () => {
  const stepsOf = async (seed) => {
    const steps = [];
    await simulate(seed, 1, (step) => steps.push(plain(step)));
    return steps;
  };
  expect(await stepsOf(8)).toEqual(await stepsOf(8));
});
