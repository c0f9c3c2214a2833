import type { ReactElement } from 'react';

import { Dialog } from '../../components/Dialog';
import { ErrorAlert } from '../../components/ErrorAlert';
import { useActionPreview, useSessionAction } from '../../data/sessions';
import { counted } from '../../format/numbers';

import { ActionSummary } from './ActionSummary';
import type { ActionDialogProps } from './scope';

const WORDS = {
  flush: {
    verb: 'Flush',
    outcome: 'will be released now',
    consequence: (events: string) => `This covers ${events}, and cannot be undone.`,
  },
  delete: {
    verb: 'Delete',
    outcome: 'will be deleted',
    consequence: (events: string) =>
      `${events} will be left out of the results. You can undo this for 24 hours in the Activity tab, while the sessions still fit the definition.`,
  },
};

/** Confirms a flush or a deletion. */
export function CloseDialog({
  action,
  solution,
  scope,
  onDone,
  onDismiss,
}: ActionDialogProps & { action: 'flush' | 'delete' }): ReactElement {
  const request = { targets: scope.targets };
  const preview = useActionPreview(solution, request);
  const mutation = useSessionAction(solution, action);
  const { verb, outcome, consequence } = WORDS[action];

  return (
    <Dialog
      title={`${verb} sessions`}
      confirm={verb}
      destructive={action === 'delete'}
      disabled={!preview.data?.sessions}
      action={mutation}
      onConfirm={() => mutation.mutate(request, { onSuccess: onDone })}
      onDismiss={onDismiss}
    >
      <div>{scope.description}</div>
      <ActionSummary
        preview={preview}
        severity={action === 'delete' ? 'warning' : 'info'}
        outcome={outcome}
        releases={action === 'flush'}
      >
        {({ events }) => consequence(counted(events, 'event'))}
      </ActionSummary>
      <ErrorAlert title={`Could not ${action} the sessions`} error={mutation.error} />
    </Dialog>
  );
}
