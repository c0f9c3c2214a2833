import { Stack } from '@grafana/ui';
import { type ReactElement, useId } from 'react';

/** `share` is from 0 to 1. */
export function ProgressBar({ label, share }: { label: string; share: number }): ReactElement {
  const id = useId();
  return (
    <Stack direction="column" gap={0.5}>
      <label htmlFor={id}>
        {label}: {Math.floor(100 * share)} %
      </label>
      <progress id={id} value={share} style={{ width: '100%' }} />
    </Stack>
  );
}
