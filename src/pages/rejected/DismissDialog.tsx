import type { ReactElement } from 'react';

import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useDismiss } from '../../data/rejected';
import { counted } from '../../format/numbers';

interface Props {
  solution: string;
  stream: string;
  /** Undefined for all that wait. */
  ids: number[] | undefined;
  waiting: number;
  onDone: () => void;
  onClose: () => void;
}

export function DismissDialog({ solution, stream, ids, waiting, onDone, onClose }: Props): ReactElement {
  const dismiss = useDismiss(solution, stream);
  const onSuccess = (): void => {
    onDone();
    onClose();
  };
  return (
    <Dialog
      title="Dismiss events"
      confirm="Dismiss"
      destructive
      action={dismiss}
      onConfirm={() => dismiss.mutate({ ids }, { onSuccess })}
      onDismiss={onClose}
    >
      <div>
        Delete {ids ? counted(ids.length, 'rejected event') : 'all rejected events'} of <strong>{stream}</strong> for
        good?{!ids && ` The list has ${counted(waiting, 'event')}, and any that have joined it since are deleted too.`}
      </div>
      <div>
        This cannot be undone. A dismissed event stays counted as rejected, and is missing from the results of this
        stream unless its producer sends it again.
      </div>
      <ErrorAlert title="Could not dismiss the events" error={dismiss.error} />
    </Dialog>
  );
}
