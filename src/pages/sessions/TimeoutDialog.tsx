import { Button, Field, Stack } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useNow } from '../../components/Time';
import { WallClockInput } from '../../components/WallClockInput';
import { useActionPreview, useSessionAction } from '../../data/sessions';
import { formatDuration, fromWallClock, toWallClock, zoneName } from '../../format/times';

import { ActionSummary } from './ActionSummary';
import type { ActionDialogProps } from './scope';

const HOUR_MS = 3_600_000;
const SHORTCUTS = {
  'In 5 minutes': HOUR_MS / 12,
  'In 1 hour': HOUR_MS,
  'In 1 day': 24 * HOUR_MS,
  'In 1 week': 168 * HOUR_MS,
};

/** The instant is kept beside its text, which names two of them when the clocks go back. */
interface Choice {
  text: string;
  ms: number | undefined;
}

const choiceAt = (ms: number): Choice => ({ text: toWallClock(ms), ms });

function faultOf({ ms }: Choice, now: number): string | undefined {
  if (ms === undefined) {
    return `Enter a date and time that exists in ${zoneName()}.`;
  }
  return ms <= now ? 'This time has passed. To release the sessions now, flush them.' : undefined;
}

export function TimeoutDialog({ solution, scope, onDone, onDismiss }: ActionDialogProps): ReactElement {
  const id = useId();
  const now = useNow();
  const [choice, setChoice] = useState(() => choiceAt(now + HOUR_MS));
  const fault = faultOf(choice, now);
  const timeoutMs = fault ? undefined : choice.ms;
  const request = {
    targets: scope.targets,
    timeoutAt: timeoutMs === undefined ? undefined : new Date(timeoutMs).toISOString(),
  };
  const preview = useActionPreview(solution, request);
  const mutation = useSessionAction(solution, 'timeout');

  return (
    <Dialog
      title="Edit timeout"
      confirm="Set timeout"
      disabled={fault !== undefined || !preview.data?.sessions}
      action={mutation}
      onConfirm={() => mutation.mutate(request, { onSuccess: onDone })}
      onDismiss={onDismiss}
    >
      <div>{scope.description}</div>
      <Field
        label="Release at"
        description={`In ${zoneName()}${timeoutMs === undefined ? '' : `; ${formatDuration(timeoutMs - now)} from now`}`}
        invalid={fault !== undefined}
        error={fault}
        noMargin
      >
        <WallClockInput id={id} value={choice.text} onChange={(text) => setChoice({ text, ms: fromWallClock(text) })} />
      </Field>
      <Stack wrap="wrap">
        {Object.entries(SHORTCUTS).map(([label, ms]) => (
          <Button key={label} size="sm" variant="secondary" onClick={() => setChoice(choiceAt(now + ms))}>
            {label}
          </Button>
        ))}
      </Stack>
      {!fault && (
        <ActionSummary preview={preview} severity="info" outcome="will get this timeout" releases>
          {() => 'Later events do not move it.'}
        </ActionSummary>
      )}
      <ErrorAlert title="Could not set the timeout" error={mutation.error} />
    </Dialog>
  );
}
