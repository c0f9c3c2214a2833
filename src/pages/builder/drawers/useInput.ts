import type { SolutionDefinition } from '../../../../engine/model/definition/solution';
import { useFields } from '../../../data/events';
import { fieldsAfter, headsOf } from '../definition/fields';
import { type SampleState, useSample } from '../trial/sample';

import type { Input } from './subjects';

/** Stands for a stream that is not saved yet. No stream can be called this. */
export const UNSAVED = '';

export interface KnownInput {
  /** The stream that a sample is sent to. */
  entry: string;
  sample: SampleState;
  fields: string[];
  /** Where the fields come from, while there is no sample. */
  origin: string;
}

/** The fields at a place in a stream: from a sample if there is one, and from recent events. */
export function useInput(definition: SolutionDefinition, { stream, depth, file }: Input): KnownInput {
  const names = [stream].flat().map((name) => (typeof name === 'string' ? name : undefined));
  const [first] = headsOf(definition, names[0]);
  const entry = first?.name ?? UNSAVED;
  const sample = useSample(definition.name, entry, file ?? first?.file);
  const { data, isLoading } = useFields(definition.name, first?.name);
  const recent = data?.fields ?? [];

  const inputsOf = (head: string | undefined): string[] =>
    !first || head === first.name ? [...(sample.query.data?.fields ?? []), ...recent] : [];

  const origin =
    recent.length > 0
      ? `Fields are offered from recent events of ${entry}.`
      : 'No input yet, so no fields can be offered. Give a sample of your events, or type the names.';
  return {
    entry,
    sample,
    fields: [...new Set(names.flatMap((name) => fieldsAfter(definition, name, inputsOf, depth)))],
    origin: isLoading ? 'Looking for recent events…' : origin,
  };
}
