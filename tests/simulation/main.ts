import { parseArgs } from 'node:util';

import { holdPromise, traceOf } from './promise/promise';
import { simulate } from './simulate';
import { TIME } from './time/player';

const { values } = parseArgs({
  options: {
    promise: { type: 'boolean', default: false },
    time: { type: 'boolean', default: false },
    from: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '10000' },
    trace: { type: 'boolean', default: false },
  },
});

const promise = values.time ? '--time' : values.promise && '--promise';
const trial = values.time ? TIME : undefined;
let seed = Number(values.from);

function note(step) {
  seed = step.seed ?? seed;
  if (values.trace || step.seed % 500 === 0) {
    console.log(JSON.stringify(step));
  }
}

async function main() {
  if (promise && values.trace) {
    console.log(await traceOf(seed, trial));
  } else {
    await (promise ? holdPromise : simulate)(seed, Number(values.seeds), note, trial);
    console.log(`All ${values.seeds} seeds passed`);
  }
}

// Node would end quietly if the engine left a command unanswered.
process.exitCode = 1;
process.on('exit', (code) => {
  if (code !== 0) {
    const options = promise ? `${promise} --from ${seed}` : `--from ${seed} --seeds 1`;
    console.error(`Stopped in seed ${seed}. For its steps: npm run simulate -- ${options} --trace`);
  }
});

main().then(
  () => (process.exitCode = 0),
  (error) => console.error(error.message, error.stack.slice(error.stack.indexOf('\n    at ')))
);
