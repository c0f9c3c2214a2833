import { Field, Input } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { RetractRequest } from '../../../engine/model/api/corrections';
import { CorrectionDialog } from '../corrections/CorrectionDialog';
import { WORDS } from '../corrections/words';

/** The events that a dialog is about: these numbers, or else what passes an expression within the rest. */
export interface EventChoice {
  kind: 'retract' | 'restore';
  scope: Pick<RetractRequest, 'events' | 'result' | 'from' | 'to'>;
  where?: string;
  /** Such as "2 selected events". */
  description: string;
}

interface Props {
  solution: string;
  stream: string;
  choice: EventChoice;
  onStarted: () => void;
  onClose: () => void;
}

const EFFECTS = {
  retract: 'Retracted events stop counting, but stay listed with your name and reason, and can be restored.',
  restore: 'Restored events count again.',
};

export function RetractDialog({ solution, stream, choice, ...props }: Props): ReactElement {
  const { kind, scope, description } = choice;
  const [whereId, reasonId] = [useId(), useId()];
  const [where, setWhere] = useState(choice.where ?? '');
  const [reason, setReason] = useState('');
  const request = { ...scope, where: where.trim() || undefined, reason: reason.trim() || undefined };
  const isBounded = Object.values(scope).some(Boolean);
  const needsReason = kind === 'retract';

  return (
    <CorrectionDialog
      {...props}
      title={`${WORDS[kind].verb} events`}
      correction={{ solution, stream, kind, request }}
      isComplete={(isBounded || request.where !== undefined) && (!needsReason || request.reason !== undefined)}
    >
      <div>
        {description}. {EFFECTS[kind]}
      </div>
      {!scope.events && (
        <Field
          label="Where"
          description={`An expression over the event as it was sent.${isBounded ? ' Leave it empty for all of them.' : ''}`}
          required={!isBounded}
          noMargin
        >
          <Input
            id={whereId}
            spellCheck={false}
            placeholder={'Such as id == "a-17"'}
            value={where}
            onChange={(event) => setWhere(event.currentTarget.value)}
          />
        </Field>
      )}
      <Field label="Reason" required={needsReason} noMargin>
        <Input
          id={reasonId}
          maxLength={1000}
          value={reason}
          onChange={(event) => setReason(event.currentTarget.value)}
        />
      </Field>
    </CorrectionDialog>
  );
}
