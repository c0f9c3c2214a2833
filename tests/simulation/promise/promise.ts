import { loadSandbox } from '../../../engine/sandbox/quickjs';
import { FaultyStore } from '../faulty-store';

import { Player } from './player';
import { scenarioOf } from './scenario';
import { shrink } from './shrink';

/** What makes a seed's scenario, and what plays it. */
const LATE_EVENTS = { scenarioOf, Player };

async function withPlayer(trial, work: (play) => Promise<unknown>) {
  const [store, sandbox] = [new FaultyStore(), await loadSandbox()];
  try {
    return await work((scenario, note) => new trial.Player(scenario, store, sandbox, note).play());
  } finally {
    await store.close();
  }
}

/** Runs seeds, and throws at the first that breaks the promise. `note` is told of each seed, and of what takes effect. */
export function holdPromise(from: number, count: number, note: (step) => void = () => undefined, trial = LATE_EVENTS) {
  return withPlayer(trial, async (play) => {
    for (let seed = from; seed < from + count; seed += 1) {
      note({ seed });
      await play(trial.scenarioOf(seed), (effect) => effect && note({ effect })).catch((error) => {
        error.message = `Seed ${seed} failed: ${error.message}`;
        throw error;
      });
    }
  });
}

function* definitionLines({ streams, topologies }) {
  for (const { functions, ...stream } of streams) {
    yield `  stream ${JSON.stringify(stream)}`;
    yield* functions.map((each) => `    ${JSON.stringify(each)}`);
  }
  yield* topologies.map((each) => `  topology ${JSON.stringify(each)}`);
}

function* linesOf({ startMs, settings, definition, tables, steps }) {
  yield `start ${new Date(startMs).toISOString()}`;
  yield `settings ${JSON.stringify(settings)}`;
  yield* Object.entries(tables).map(([name, rows]) => `table ${name} ${JSON.stringify(rows)}`);
  yield 'solution';
  yield* definitionLines(definition);
  for (const { type, events = [], definition: edited, ...step } of steps) {
    yield `${type} ${JSON.stringify(step)}`;
    yield* events.map((event) => `  ${JSON.stringify(event)}`);
    yield* edited ? definitionLines(edited) : [];
  }
}

/** A seed's solution and steps. If it fails, they are cut down to the least that breaks the same rule. */
export function traceOf(seed: number, trial = LATE_EVENTS) {
  return withPlayer(trial, async (play) => {
    const findingIn = (scenario) => play(scenario, () => undefined).catch((error) => error);
    let scenario = trial.scenarioOf(seed);
    let finding = await findingIn(scenario);
    const ruleOf = (error) => error?.rule ?? error?.message;
    if (finding) {
      scenario = await shrink(scenario, async (smaller) => {
        const found = await findingIn(smaller);
        finding = ruleOf(found) === ruleOf(finding) ? found : finding;
        return found === finding;
      });
    }
    return [...linesOf(scenario), finding?.rule ? finding.message : (finding?.stack ?? 'It passes')].join('\n');
  });
}
