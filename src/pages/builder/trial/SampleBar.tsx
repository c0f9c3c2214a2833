import { Box, Button, Field, Stack, Text, TextArea } from '@grafana/ui';
import { type ReactElement, type ReactNode, useId, useState } from 'react';

import { FileButton } from '../../../components/FileButton';
import { DATA_FILES } from '../../../data/files';
import { counted } from '../../../format/numbers';
import { shorten } from '../../../format/values';

import type { SampleState } from './sample';

const PASTED = 'pasted text';

interface Props {
  sample: SampleState;
  /** What to say while there is no sample. */
  otherwise: string;
  /** Above the rest, such as a choice of stream. */
  children?: ReactNode;
}

function statusOf({ file, query: { data, error } }: SampleState): string | undefined {
  const name = file && shorten(file.name);
  if (data) {
    const events = `${data.isWhole ? '' : 'the first '}${counted(data.events, 'event')}`;
    return `Sample: ${events} of ${name}, with ${counted(data.fields.length, 'field')}.`;
  }
  return name && (error ? `Could not read ${name}. ${error.message}` : `Reading ${name}…`);
}

/** Says where a drawer's fields come from, and takes a sample as a file or as text. */
export function SampleBar({ sample, otherwise, children }: Props): ReactElement {
  const id = useId();
  const [pasted, setPasted] = useState<string>();
  const takePasted = (text: string): void => {
    sample.setFile(new File([text], PASTED));
    setPasted(undefined);
  };

  return (
    <Box display="flex" direction="column" gap={1} padding={1.5} backgroundColor="secondary" borderRadius="default">
      {children}
      <Text role="status" color={sample.query.error ? 'error' : 'primary'}>
        {statusOf(sample) ?? otherwise}
      </Text>
      {pasted === undefined ? (
        <Stack wrap="wrap">
          <FileButton size="sm" accept={DATA_FILES} onFile={sample.setFile}>
            Choose a sample file
          </FileButton>
          <Button size="sm" variant="secondary" icon="clipboard-alt" onClick={() => setPasted('')}>
            Paste a sample
          </Button>
        </Stack>
      ) : (
        <>
          <Field label="Sample events" description="CSV with its header, JSON or NDJSON." noMargin>
            <TextArea
              id={id}
              autoFocus
              rows={5}
              value={pasted}
              onChange={(event) => setPasted(event.currentTarget.value)}
            />
          </Field>
          <Stack>
            <Button size="sm" disabled={pasted.trim() === ''} onClick={() => takePasted(pasted)}>
              Use this sample
            </Button>
            <Button size="sm" variant="secondary" onClick={() => setPasted(undefined)}>
              Discard
            </Button>
          </Stack>
        </>
      )}
    </Box>
  );
}
