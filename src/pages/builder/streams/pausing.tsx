import { Alert, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import { ActionButton } from '../../../components/ActionButton';
import { Dialog } from '../../../components/Dialog';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { useHasRole } from '../../../data/status';
import { useStreamAction } from '../../../data/streams';

const WHILE_PAUSED =
  'Producers get 503 and have to send again, and connectors leave messages at the broker. Sessions on event time wait for those events; the others are still released when they are due.';

interface Props {
  solution: string;
  stream: string;
}

export function PauseDialog({ solution, stream, onClose }: Props & { onClose: () => void }): ReactElement {
  const pause = useStreamAction(solution, 'pause');
  return (
    <Dialog
      title={`Pause ${stream}`}
      confirm="Pause"
      action={pause}
      onConfirm={() => pause.mutate(stream, { onSuccess: onClose })}
      onDismiss={onClose}
    >
      <div>It takes no events until someone resumes it. {WHILE_PAUSED}</div>
      <ErrorAlert title="The stream was not paused" error={pause.error} />
    </Dialog>
  );
}

export function PausedNotice({ solution, stream }: Props): ReactElement {
  const resume = useStreamAction(solution, 'resume');
  const canResume = useHasRole('Editor');
  return (
    <>
      <Alert severity="warning" title="Paused: it takes no events" bottomSpacing={0}>
        <Stack direction="column" alignItems="flex-start">
          <div>{WHILE_PAUSED}</div>
          {canResume && (
            <ActionButton size="sm" icon="play" action={resume} onClick={() => resume.mutate(stream)}>
              Resume
            </ActionButton>
          )}
        </Stack>
      </Alert>
      <ErrorAlert title="The stream was not resumed" error={resume.error} />
    </>
  );
}
