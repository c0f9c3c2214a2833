import { Alert } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { ActionAnswer } from '../../../engine/model/api/sessions';
import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useUndoDeletion } from '../../data/sessions';
import { counted } from '../../format/numbers';

interface Props {
  solution: string;
  deletion: ActionAnswer;
  onClose: () => void;
}

export function UndoNotice({ solution, deletion, onClose }: Props): ReactElement {
  const undo = useUndoDeletion(solution);
  return (
    <>
      <Alert
        severity="info"
        bottomSpacing={0}
        title={`You deleted ${counted(deletion.affected, 'session')}`}
        onRemove={undo.isPending ? undefined : onClose}
      >
        <ActionButton
          size="sm"
          variant="secondary"
          icon="history"
          action={undo}
          onClick={() => undo.mutate(deletion.activity, { onSuccess: onClose })}
        >
          Undo
        </ActionButton>
      </Alert>
      <ErrorAlert title="Could not undo the deletion" error={undo.error} />
    </>
  );
}
