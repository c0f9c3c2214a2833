import { REDUCERS, type Reducer } from '../../model/query/parts';
import type { Stream } from '../../streams/stream';
import { methodOf } from '../reduce/methods';
import { aggregatorSteps } from '../sessions';
import { type Shape, valueFieldsOf } from '../shape';
import { knownFields, sourceShape } from '../source';

import { accepts, chosenStreams, type Drafted, named } from './usable';

/** The sessions or results that a draft would read. */
export interface Source {
  stream: Stream;
  /** The aggregator, if it reads the sessions of one that it names. */
  function: string | undefined;
  shape: Shape;
  fields: string[];
  /** Those that tell one group or event from another. */
  groupFields: string[];
}

export function sourcesOf(drafted: Drafted): Source[] {
  const { draft, solution } = drafted;
  const takesFunction = named(draft.function, draft.functions);
  const namesFunction = Boolean(draft.function) || draft.functions.length > 0;
  return chosenStreams(drafted).flatMap((stream) => {
    const names = namesFunction
      ? aggregatorSteps(stream)
          .map(({ name }) => name)
          .filter(takesFunction)
      : [undefined];
    return names.map((name) => {
      const source = { queryType: name ? 'sessions' : draft.queryType, stream: stream.name, function: name } as const;
      const shape = sourceShape(solution.core, source);
      const fields = knownFields(solution.core, source);
      const groupFields = shape.others === 'event' ? fields : [...shape.groupBy];
      return { stream, function: name, shape, fields, groupFields };
    });
  });
}

export function valueChoices({ draft }: Drafted, { shape, fields }: Source): string[] {
  const reducer = REDUCERS.find((name) => name === draft.reducer) ?? 'auto';
  return fields.filter((field) => !shape.groupBy.includes(field) && accepts(() => methodOf(shape, field, reducer)));
}

export function reducerChoices({ draft }: Drafted, { shape }: Source): Reducer[] {
  // Stored results keep their states only if their aggregate has a period.
  const hasStates = draft.queryType !== 'resultValues' || shape.period !== undefined;
  const merges = (): unknown => valueFieldsOf(shape, draft.values).map((field) => methodOf(shape, field, 'merge'));
  return REDUCERS.filter((reducer) => reducer !== 'merge' || (hasStates && accepts(merges)));
}
