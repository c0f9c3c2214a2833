import { Button } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Fill } from '../../../engine/model/api/topologies';
import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { ProgressBar } from '../../components/ProgressBar';
import { useRemembered } from '../../data/remembered';
import { useHasRole } from '../../data/status';
import { type TopologyRef, useFill, useStartFill } from '../../data/topologies';
import { counted, formatCount } from '../../format/numbers';

const WHAT_IT_DOES = 'Filling gives it the results that are kept. Newer ones stay, and nothing counts twice.';

/** Whether this page started a fill, and so owes its outcome. */
function useIsAwaited({ solution, topology }: TopologyRef): ReturnType<typeof useRemembered<boolean>> {
  return useRemembered<boolean>(solution, `fill of ${topology}`);
}

function Outcome({ fill, onDismiss }: { fill: Fill; onDismiss: () => void }): ReactElement {
  const { read, taken, rejected, firstRejection } = fill;
  return (
    <Notice
      severity={rejected > 0 ? 'warning' : 'success'}
      title={`Filled: it took ${formatCount(taken)} of ${counted(read, 'result')}`}
      actions={
        <Button size="sm" variant="secondary" onClick={onDismiss}>
          Dismiss
        </Button>
      }
    >
      {rejected > 0 && `It could not use ${counted(rejected, 'result')}. The first: ${firstRejection}`}
    </Notice>
  );
}

/** Offers to fill a topology that lacks earlier results, and then shows the progress and the outcome. */
export function FillNotice({ topology }: { topology: TopologyRef }): ReactElement | null {
  const { data: fill } = useFill(topology);
  const start = useStartFill(topology);
  const [isAwaited, setAwaited] = useIsAwaited(topology);
  const canAct = useHasRole('Editor');

  if (fill?.state === 'running') {
    return (
      <Notice severity="info" title="Filling it from what is kept">
        <ProgressBar label="Progress" share={fill.progress} />
      </Notice>
    );
  }
  if (fill?.isAdvised) {
    const offer = canAct && fill.refusal === null && (
      <Button
        size="sm"
        disabled={start.isPending}
        onClick={() => start.mutate(undefined, { onSuccess: () => setAwaited(true) })}
      >
        Fill from what is kept
      </Button>
    );
    return (
      <Notice severity="info" title="This topology lacks the results from before it was set up" actions={offer}>
        <div>{fill.refusal ?? WHAT_IT_DOES}</div>
        <ErrorAlert title="It was not filled" error={start.error} />
      </Notice>
    );
  }
  return fill?.state === 'done' && isAwaited ? <Outcome fill={fill} onDismiss={() => setAwaited(false)} /> : null;
}

export function FillDialog({ topology, onClose }: { topology: TopologyRef; onClose: () => void }): ReactElement {
  const query = useFill(topology);
  const start = useStartFill(topology);
  const [, setAwaited] = useIsAwaited(topology);
  const started = (): void => {
    setAwaited(true);
    onClose();
  };
  return (
    <Dialog
      title={`Fill ${topology.topology}`}
      confirm="Fill"
      disabled={query.data?.refusal !== null || start.isPending}
      onConfirm={() => start.mutate(undefined, { onSuccess: started })}
      onDismiss={onClose}
    >
      <Loaded query={query} what="what is kept">
        {({ refusal }) => <div>{refusal ?? WHAT_IT_DOES}</div>}
      </Loaded>
      <ErrorAlert title="It was not filled" error={start.error} />
    </Dialog>
  );
}
