import { Button } from '@grafana/ui';
import { type ReactElement, useEffect } from 'react';

import type { Fill } from '../../../engine/model/api/topologies';
import { ActionButton } from '../../components/ActionButton';
import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { ProgressBar } from '../../components/ProgressBar';
import { useRemembered } from '../../data/remembered';
import { useHasRole } from '../../data/status';
import { type TopologyRef, useFill, useStartFill } from '../../data/topologies';
import { counted, formatCount } from '../../format/numbers';
import { asSentence } from '../../format/values';

const WHAT_IT_DOES = 'Filling gives it the results that are kept. Newer ones stay, and nothing counts twice.';

/** Whether this page started a fill, and so owes its outcome. */
function useIsAwaited({ solution, topology }: TopologyRef): ReturnType<typeof useRemembered<boolean>> {
  return useRemembered<boolean>(solution, `fill of ${topology}`);
}

function Prospect({ fill: { refusal, skipped } }: { fill: Fill }): ReactElement {
  return <div>{refusal === null ? [WHAT_IT_DOES, ...skipped.map(asSentence)].join(' ') : asSentence(refusal)}</div>;
}

function Outcome({ fill, onDismiss }: { fill: Fill; onDismiss: () => void }): ReactElement {
  const { read, taken, rejected, firstRejection, error } = fill;
  return (
    <Notice
      severity={error !== null ? 'error' : rejected > 0 ? 'warning' : 'success'}
      title={`${error === null ? 'Filled' : 'The fill failed'}: it took ${formatCount(taken)} of ${counted(read, 'result')}`}
      actions={
        <Button size="sm" variant="secondary" onClick={onDismiss}>
          Dismiss
        </Button>
      }
    >
      {error !== null && <div>{asSentence(error)} It can be run again.</div>}
      {rejected > 0 && <div>{`It could not use ${counted(rejected, 'result')}. The first: ${firstRejection}`}</div>}
    </Notice>
  );
}

/** Offers to fill a topology that lacks earlier results, and then shows the progress and the outcome. */
export function FillNotice({ topology }: { topology: TopologyRef }): ReactElement | null {
  const { data: fill } = useFill(topology);
  const start = useStartFill(topology);
  const [isAwaited, setAwaited] = useIsAwaited(topology);
  const canAct = useHasRole('Editor');

  // One that is seen running, as after a reload, is awaited too.
  const isRunning = fill?.state === 'running';
  useEffect(() => {
    if (isRunning) {
      setAwaited(true);
    }
  }, [isRunning, setAwaited]);

  if (isRunning) {
    return (
      <Notice severity="info" title="Filling it from what is kept">
        <ProgressBar label="Progress" share={fill.progress} />
      </Notice>
    );
  }
  if (fill && fill.state !== 'none' && isAwaited) {
    return <Outcome fill={fill} onDismiss={() => setAwaited(false)} />;
  }
  if (fill?.isAdvised) {
    const offer = canAct && fill.refusal === null && (
      <ActionButton
        size="sm"
        action={start}
        onClick={() => start.mutate(undefined, { onSuccess: () => setAwaited(true) })}
      >
        Fill from what is kept
      </ActionButton>
    );
    return (
      <Notice severity="info" title="This topology lacks the results from before it was set up" actions={offer}>
        <Prospect fill={fill} />
        <ErrorAlert title="It was not filled" error={start.error} />
      </Notice>
    );
  }
  return null;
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
      disabled={query.data?.refusal !== null}
      action={start}
      onConfirm={() => start.mutate(undefined, { onSuccess: started })}
      onDismiss={onClose}
    >
      <Loaded query={query} what="what is kept">
        {(fill) => <Prospect fill={fill} />}
      </Loaded>
      <ErrorAlert title="It was not filled" error={start.error} />
    </Dialog>
  );
}
