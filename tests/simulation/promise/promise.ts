import { FaultyStore } from '../faulty-store';

import { Player } from './player';
import { scenarioOf } from './scenario';
import { shrink } from './shrink';

async function withStore(work: (store: FaultyStore) => Promise<unknown>) {
  const store = new FaultyStore();
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

/** Runs seeds, and throws at the first that breaks the promise. `note` is told of each seed, and of what takes effect. */
export function holdPromise(from: number, count: number, note: (step) => void = () => undefined) {
  return withStore(async (store) => {
    for (let seed = from; seed < from + count; seed += 1) {
      note({ seed });
      await new Player(scenarioOf(seed), store, (effect) => effect && note({ effect })).play().catch((error) => {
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

function* linesOf({ settings, definition, tables, steps }) {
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
export function traceOf(seed: number) {
  return withStore(async (store) => {
    const findingIn = (scenario) => new Player(scenario, store, () => undefined).play().catch((error) => error);
    let scenario = scenarioOf(seed);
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
