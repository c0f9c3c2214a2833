import { useState } from 'react';

import type { TrialSample } from '../../../../engine/model/api/trial';
import type { SolutionDefinition } from '../../../../engine/model/definition/solution';
import { useFieldsOfEach } from '../../../data/events';
import { fieldsAfter, headsOf } from '../definition/fields';
import { type SampleState, trialSampleOf, useSample, useSamples } from '../trial/sample';

import type { Input } from './subjects';

/** Stands for a stream that is not saved yet. No stream can be called this. */
export const UNSAVED = '';

export interface KnownInput {
  /** The stream that a sample is sent to. */
  entry: string;
  /** All that it could be, which are several before a join. */
  entries: string[];
  choose: (entry: string) => void;
  sample: SampleState;
  /** The samples of the other entries. */
  others: TrialSample[];
  fields: string[];
  /** Where the fields come from, while there is no sample. */
  origin: string;
}

/** The fields at a place in a stream: from a sample if there is one, and from recent events. */
export function useInput(definition: SolutionDefinition, { stream, depth, file }: Input): KnownInput {
  const [chosen, choose] = useState<string>();
  const names = [stream].flat().map((name) => (typeof name === 'string' ? name : undefined));
  const heads = [...new Set(names.flatMap((name) => headsOf(definition, name)))];
  const entries = heads.map(({ name }) => name);
  const head = heads.find(({ name }) => name === chosen) ?? heads[0];
  const entry = head?.name ?? UNSAVED;
  const sample = useSample(definition.name, entry, file ?? head?.file);
  const others = useSamples(
    definition.name,
    heads.filter((each) => each !== head)
  );
  const queries = useFieldsOfEach(definition.name, entries);

  const recentOf = (name: string): string[] => queries[entries.indexOf(name)]?.data?.fields ?? [];
  const inputsOf = (name = entry): string[] => {
    const own = !head || name === entry ? sample.query.data : others.find((other) => other.stream === name);
    return [...(own?.fields ?? []), ...(own?.itemFields ?? []), ...recentOf(name)];
  };

  const known = entries.filter((name) => recentOf(name).length > 0);
  const origin =
    known.length > 0
      ? `Fields are offered from recent events of ${known.join(' and ')}.`
      : 'No input yet, so no fields can be offered. Give a sample of your events, or type the names.';
  return {
    entry,
    entries,
    choose,
    sample,
    others: others.map((other) => trialSampleOf(other.stream, other)),
    fields: [...new Set(names.flatMap((name) => fieldsAfter(definition, name, inputsOf, depth)))],
    origin: queries.some(({ isLoading }) => isLoading) ? 'Looking for recent events…' : origin,
  };
}
