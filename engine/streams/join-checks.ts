import { describeStreams } from '../model/definition/stream';
import { STREAM_FIELD, withStreamsRenamed } from '../model/field-references';
import { didYouMean } from '../model/suggest';
import { inputFields } from '../plan/input-fields';
import { streamsTo, suppliesOf } from '../plan/ways';
import { DefinitionFault, RequestFault } from '../values/errors';

import { changesField } from './rejected/path';
import type { Stream } from './stream';

function streamsNamedIn(settings: unknown): string[] {
  const names: string[] = [];
  if (typeof settings === 'string') {
    withStreamsRenamed(settings, (name) => String(names.push(name)));
  }
  return typeof settings === 'object' ? Object.values(settings ?? {}).flatMap(streamsNamedIn) : names;
}

/** Throws a DefinitionFault if a function tells its inputs apart by a name that is misspelt, or that none of them has. */
export function checkNamedStreams(stream: Stream, allNames: readonly string[]): void {
  const above = streamsTo(stream);
  const isSetByHand = above.some(({ steps }) => changesField(steps, STREAM_FIELD));
  stream.steps.forEach(({ definition, kind }, index) => {
    const origins = suppliesOf(stream, index).map((supply) => supply.stream.name);
    const isMistaken = (name: string): boolean =>
      !origins.includes(name) && (!allNames.includes(name) || above.some((each) => each.name === name));
    const name = origins.length > 1 && !isSetByHand ? streamsNamedIn(definition[kind]).find(isMistaken) : undefined;
    if (name !== undefined) {
      const hint = allNames.includes(name)
        ? `. To tell apart what "${name}" only passes on, set a field there with a map`
        : didYouMean(name, origins);
      const fault = `${STREAM_FIELD} is never "${name}" here, since the inputs come from ${describeStreams([...new Set(origins)])}`;
      throw new DefinitionFault(fault + hint, ['functions', index]);
    }
  });
}

/**
 * Throws a RequestFault if a rename would part the values of several sources that a stream reads as one field, or would
 * add one to them. Its earlier results could then not be revised by either name.
 */
export function refuseUnevenRenames(before: Stream, after: Stream): void {
  const sources = after.sources.flatMap(({ id, name, output }) => {
    const earlier = before.sources.find((source) => source.id === id)?.output.renamedValues;
    return earlier ? { name, earlier, now: output.renamedValues } : [];
  });
  const has = ({ today }: Stream['output']['renamedValues'], field: string): boolean =>
    today.some(([name]) => name === field);
  for (const field of sources.length > 1 ? inputFields(before) : []) {
    const newName = sources.map(({ earlier, now }) => now.since(earlier).get(field)).find(Boolean);
    const sharing = sources.filter(({ earlier, now }) => newName && (has(earlier, field) || has(now, newName)));
    if (sharing.some(({ earlier, now }) => now.since(earlier).get(field) !== newName)) {
      const names = describeStreams(sharing.map(({ name }) => name));
      throw new RequestFault(
        'conflict',
        `"${after.name}" reads the values of ${names} by name, so "${field}" cannot become "${newName}" in only some of them. ` +
          'Rename it in all that have it, to a name that is new to each, or add a value beside it.'
      );
    }
  }
}
