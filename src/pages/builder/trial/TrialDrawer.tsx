import { Drawer, Stack } from '@grafana/ui';
import { type ReactElement, useEffect, useState } from 'react';

import type { EncodedTable } from '../../../../engine/model/api/edits';
import type { TrialSample } from '../../../../engine/model/api/trial';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { useLatest } from '../../../components/inputs/useLatest';
import { Loading } from '../../../components/Loaded';
import { Picker } from '../../../components/Picker';
import { useTrial } from '../../../data/trial';
import { readSource } from '../definition/document';
import { partsOf, STREAMS } from '../definition/edits';

import { trialSampleOf, useSample, useSamples } from './sample';
import { SampleBar } from './SampleBar';
import { TrialView } from './TrialView';

interface Props {
  solution: string;
  /** The definition, saved or not. */
  yaml: string;
  /** Those that would be saved with it. */
  tables?: EncodedTable[];
  /** The stream to start with. */
  stream?: string;
  onClose: () => void;
}

/** Runs a sample through a whole definition. */
export function TrialDrawer({ solution, yaml, tables, stream: first, onClose }: Props): ReactElement {
  const inputs = partsOf(readSource(yaml) ?? {}, STREAMS).filter(({ from }) => from === undefined);
  const [stream, setStream] = useState(first ?? String(inputs[0]?.name ?? ''));
  const sample = useSample(solution, stream, inputs.find(({ name }) => name === stream)?.file);
  // A join needs the samples of its other sources too. As text, they stay the same from one render to the next.
  const others = useSamples(
    solution,
    inputs.filter(({ name }) => name !== stream)
  );
  const othersJson = JSON.stringify(others.map((other) => trialSampleOf(other.stream, other)));
  const trial = useTrial();
  const { data, error, isPending } = trial;
  // Its functions are new with each render, and only another sample or definition is to be tried again.
  const latest = useLatest(trial);

  const read = sample.query.data;
  useEffect(() => {
    const { mutate, reset } = latest.current;
    reset();
    if (read) {
      const samples = JSON.parse(othersJson) as TrialSample[];
      mutate({
        definition: yaml,
        tables,
        ...trialSampleOf(stream, read),
        others: samples.length > 0 ? samples : undefined,
      });
    }
  }, [latest, yaml, tables, stream, read, othersJson]);

  return (
    <Drawer title="Try a sample" subtitle="See what each function makes of it. Nothing is stored." onClose={onClose}>
      <Stack direction="column" gap={2}>
        {inputs.length > 1 && (
          <Picker
            label="Stream"
            options={inputs.map(({ name }) => ({ label: String(name), value: String(name) }))}
            value={stream}
            onChange={setStream}
          />
        )}
        <SampleBar sample={sample} otherwise="Choose or paste some events: CSV, JSON or NDJSON." />
        {isPending && <Loading what="the outcome" />}
        <ErrorAlert title="The sample could not be tried" error={error} />
        {data && <TrialView trial={data} />}
      </Stack>
    </Drawer>
  );
}
