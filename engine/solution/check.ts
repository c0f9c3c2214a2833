import type { SolutionDefinition } from '../model/definition/solution';
import type { Sandbox } from '../operators/script/sandbox';
import { inputFields } from '../plan/input-fields';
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

/** The fields that a stream needs of its events. A script does not say what it reads, so none is loaded. */
export function inputFieldsOf(definition: SolutionDefinition, stream: string): string[] {
  const neverCalled = (): never => {
    throw new Error('The script is not loaded');
  };
  const script = { onEvents: neverCalled, onTimeout: neverCalled, dispose: () => undefined };
  const solution = compile(definition, { compile: () => script });
  return inputFields(solution.stream(stream));
}
