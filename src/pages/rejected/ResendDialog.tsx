import { Checkbox } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useResend } from '../../data/rejected';
import { counted } from '../../format/numbers';

interface Props {
  solution: string;
  stream: string;
  /** Undefined for all that wait. */
  ids: number[] | undefined;
  onDone: () => void;
  onClose: () => void;
}

export function ResendDialog({ solution, stream, ids, onDone, onClose }: Props): ReactElement {
  const resend = useResend(solution, stream);
  const [fromStart, setFromStart] = useState(false);
  const onSuccess = (): void => {
    onDone();
    onClose();
  };
  return (
    <Dialog
      title="Re-send events"
      confirm="Re-send"
      action={resend}
      onConfirm={() => resend.mutate({ ids, ...(fromStart && { fromStart }) }, { onSuccess })}
      onDismiss={onClose}
    >
      <div>
        Re-send {ids ? counted(ids.length, 'rejected event') : 'all rejected events'} of <strong>{stream}</strong>? Each
        goes on under the present definition and tables, is mapped once, and is counted once. Those that fail again stay
        among the rejected events.
      </div>
      <div>
        <Checkbox
          label="Map and look up afresh"
          description="Otherwise an event that can resume keeps the values that it has been given."
          value={fromStart}
          onChange={(change) => setFromStart(change.currentTarget.checked)}
        />
      </div>
      <ErrorAlert title="Could not re-send the events" error={resend.error} />
    </Dialog>
  );
}
