import { Alert, ClipboardButton, Stack, TextLink } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { Dialog } from '../../../components/Dialog';
import { Loaded } from '../../../components/Loaded';
import { useFields } from '../../../data/events';
import { useEngineStatus, useHasRole } from '../../../data/status';
import { paths } from '../../../navigation/paths';

import { curlLine, exampleEvent } from './curl';

const DEFAULT_URL = 'http://127.0.0.1:7464';

interface Props {
  solution: string;
  stream: StreamDefinition;
  onClose: () => void;
}

export function CurlDialog({ solution, stream, onClose }: Props): ReactElement {
  const [now] = useState(() => new Date());
  const url = useEngineStatus().data?.url;
  const fields = useFields(solution, stream.name);
  const page = useHasRole('Admin') ? (
    <TextLink href={paths.configuration}>configuration page</TextLink>
  ) : (
    'configuration page'
  );

  return (
    <Dialog
      title={`Send events to ${stream.name}`}
      confirm="Done"
      cancellable={false}
      onConfirm={onClose}
      onDismiss={onClose}
    >
      {url === null && (
        <Alert severity="warning" title="The engine has no port open, so this works only once it has." />
      )}
      <div>
        Set <code>WEIR_TOKEN</code> to an Ingest token, which an Admin makes on the {page}. Then put your own values
        into the event.
      </div>
      <Loaded query={fields} what="the fields">
        {({ reads }) => {
          const event = exampleEvent(reads, stream, now);
          const line = curlLine({ url: url ?? DEFAULT_URL, solution, stream: stream.name }, event);
          return (
            <Stack direction="column" alignItems="flex-start">
              <pre style={{ width: '100%', margin: 0, whiteSpace: 'pre-wrap' }}>{line}</pre>
              <ClipboardButton size="sm" variant="secondary" icon="copy" getText={() => line}>
                Copy
              </ClipboardButton>
            </Stack>
          );
        }}
      </Loaded>
      <div>
        The same address takes a JSON array, NDJSON or CSV. Add an <code>Idempotency-Key</code> header, and a repeated
        request counts once.
      </div>
    </Dialog>
  );
}
