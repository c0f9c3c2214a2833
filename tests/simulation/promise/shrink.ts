const without = (list, index: number) => list.filter((_, at) => at !== index);

/** The scenario with one change to each of its definitions. */
function redefined(scenario, change) {
  const copy = structuredClone(scenario);
  [copy, ...copy.steps].forEach(({ definition }) => definition && change(definition));
  return copy;
}

function* smallerSteps(scenario) {
  const { steps } = scenario;
  const withStep = (index: number, step) => ({ ...scenario, steps: steps.with(index, step) });
  for (let length = steps.length >> 1; length > 0; length >>= 1) {
    for (let from = 0; from + length <= steps.length; from += length) {
      const left = steps.toSpliced(from, length);
      // A later rename would bring an edit with it, unannounced.
      const dropsEdit = steps.slice(from, from + length).some(({ type }) => type === 'edit');
      yield {
        ...scenario,
        steps: left.map((step, at) =>
          dropsEdit && at >= from && step.type === 'rename' ? { ...step, type: 'edit' } : step
        ),
      };
    }
  }
  for (const [index, step] of steps.entries()) {
    for (const option of ['fault', 'turns', 'splitAt', 'byClock', 'only', 'from', 'to'].filter(
      (key) => step[key] !== undefined
    )) {
      yield withStep(index, { ...step, [option]: undefined });
    }
    for (const at of step.events?.length > 1 ? step.events.keys() : []) {
      yield withStep(index, { ...step, events: without(step.events, at) });
    }
    for (const at of step.meanwhile?.keys() ?? []) {
      yield withStep(index, { ...step, meanwhile: without(step.meanwhile, at) });
    }
    if (step.events && step.backfill) {
      yield withStep(index, { ...step, backfill: undefined });
    }
  }
}

function* smallerDefinitions(scenario) {
  const definitions = [scenario, ...scenario.steps].flatMap(({ definition }) => definition ?? []);
  const namesOf = (partsOf) => new Set(definitions.flatMap(partsOf).map(({ name }) => name));
  const functionsOf = ({ streams }) => streams.flatMap(({ functions }) => functions);
  const lists = [
    ['topologies', (definition) => [definition]],
    ['streams', (definition) => [definition]],
    ['functions', ({ streams }) => streams],
    ['kpis', ({ topologies }) => topologies],
    ['levels', ({ topologies }) => topologies],
  ];
  for (const [list, ownersOf] of lists.filter(([name]) => !scenario.fixedLists?.includes(name))) {
    for (const name of namesOf((definition) => ownersOf(definition).flatMap((owner) => owner[list]))) {
      yield redefined(scenario, (definition) =>
        ownersOf(definition).forEach((owner) => (owner[list] = owner[list].filter((part) => part.name !== name)))
      );
    }
  }
  const valuesOf = (definition) => functionsOf(definition).flatMap(({ aggregate }) => aggregate?.values ?? []);
  for (const name of new Set(definitions.flatMap(valuesOf).flatMap(Object.keys))) {
    yield redefined(scenario, (definition) => valuesOf(definition).forEach((values) => delete values[name]));
  }
}

function* smallerThan(scenario) {
  yield* smallerDefinitions(scenario);
  yield* smallerSteps(scenario);
  for (const [name] of Object.entries(scenario.tables)) {
    yield { ...scenario, tables: Object.fromEntries(Object.entries(scenario.tables).filter(([key]) => key !== name)) };
  }
  for (const name of Object.keys(scenario.settings)) {
    yield {
      ...scenario,
      settings: Object.fromEntries(Object.entries(scenario.settings).filter(([key]) => key !== name)),
    };
  }
}

/** Takes away steps, events and parts of the solution for as long as it `stillFails`. */
export async function shrink(scenario, stillFails: (smaller) => Promise<boolean>) {
  for (let hasShrunk = true; hasShrunk;) {
    hasShrunk = false;
    for (let index = 0, candidates = [...smallerThan(scenario)]; index < candidates.length;) {
      if (await stillFails(candidates[index])) {
        [scenario, hasShrunk] = [candidates[index], true];
        candidates = [...smallerThan(scenario)];
      } else {
        index += 1;
      }
    }
  }
  return scenario;
}
