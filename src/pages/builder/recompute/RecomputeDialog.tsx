import { Field, Stack } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import { traitsOf } from '../../../../engine/model/definition/functions';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { WallClockInput } from '../../../components/WallClockInput';
import { useKeptSummary } from '../../../data/kept-events';
import { CorrectionDialog } from '../../corrections/CorrectionDialog';
import { keptText, WithKeptEvents } from '../../events/WithKeptEvents';

interface Props {
  solution: string;
  /** One that events are sent to. Its branches are recomputed with it. */
  stream: StreamDefinition;
  onClose: () => void;
}

const WHOLE_DAYS = ['day', 'week', 'month', 'quarter', 'year'];

export function RecomputeDialog({ solution, stream: { name: stream, time, functions }, onClose }: Props): ReactElement {
  const isDate = functions.some((each) => WHOLE_DAYS.includes(traitsOf(each).period ?? ''));
  const [fromId, toId] = [useId(), useId()];
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const isKept = Boolean(useKeptSummary(solution, stream).data);
  const isBackwards = from !== '' && to !== '' && to <= from;

  return (
    <CorrectionDialog
      title={`Recompute ${stream}`}
      correction={{ solution, stream, kind: 'recompute', request: { from: from || undefined, to: to || undefined } }}
      isComplete={isKept && !isBackwards}
      onClose={onClose}
    >
      <WithKeptEvents solution={solution} stream={stream}>
        {(summary) => (
          <>
            <div>
              Runs the kept events through today&apos;s definition and tables, and revises each result that comes out
              differently, in its branches too. {keptText(summary, time.zone)}
            </div>
            <Stack wrap="wrap" gap={2}>
              <Field label={`From (${time.zone})`} description="Empty: from the first kept event." noMargin>
                <WallClockInput id={fromId} isDate={isDate} value={from} onChange={setFrom} />
              </Field>
              <Field
                label={`Until (${time.zone})`}
                description="Not included. Empty: to the last."
                invalid={isBackwards}
                error="It has to be after From"
                noMargin
              >
                <WallClockInput id={toId} isDate={isDate} value={to} invalid={isBackwards} onChange={setTo} />
              </Field>
            </Stack>
          </>
        )}
      </WithKeptEvents>
    </CorrectionDialog>
  );
}
