import { type ReadOptions, readingOf } from '../decode/reading';
import type { SolutionDefinition } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';
import { needsOf } from '../plan/input-fields';
import { DefinitionFault } from '../values/errors';

import { Solution } from './solution';

function compile(definition: SolutionDefinition, sandbox: Sandbox): Solution {
  return new Solution(definition, { sandbox, tables: new Map(), stateIdOf: (path) => path.join('/') });
}

/** What the schema cannot see, such as a broken expression or a loop of streams. It stops at the first fault. */
export function checkSolution(definition: SolutionDefinition, sandbox: Sandbox): DefinitionFault[] {
  try {
    compile(definition, sandbox).dispose();
    return [];
  } catch (error) {
    if (error instanceof DefinitionFault) {
      return [error];
    }
    throw error;
  }
}

/** How a stream's files are read. A script does not say what it reads, so none is loaded. */
export function readingIn(definition: SolutionDefinition, name: string): ReadOptions {
  const neverCalled = (): never => {
    throw new Error('The script is not loaded');
  };
  const script = { onEvents: neverCalled, onTimeout: neverCalled, dispose: () => undefined };
  const stream = compile(definition, { compile: () => script }).stream(name);
  const { fields, optional } = needsOf(stream);
  return { ...readingOf(stream.definition, fields), optional };
}
