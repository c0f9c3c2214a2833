import type { UseMutationResult } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';

import { Dialog } from './Dialog';
import { ErrorAlert } from './ErrorAlert';

interface Props<Subject> {
  title: string;
  confirm?: string;
  /** What follows from it. */
  children: ReactNode;
  removal: Pick<UseMutationResult<unknown, Error, Subject>, 'isPending' | 'error'> & {
    mutate: (subject: Subject, options: { onSuccess: () => void }) => void;
  };
  subject: Subject;
  /** The title of an error, and what to offer below it. */
  failure: string;
  remedy?: ReactNode;
  onClose: () => void;
}

/** Asks before something is removed for good, and stays open with the cause if that fails. */
export function RemovalDialog<Subject>(props: Props<Subject>): ReactElement {
  const { title, confirm = 'Delete', children, removal, subject, failure, remedy, onClose } = props;
  return (
    <Dialog
      title={title}
      confirm={confirm}
      destructive
      action={removal}
      onConfirm={() => removal.mutate(subject, { onSuccess: onClose })}
      onDismiss={onClose}
    >
      <div>{children} This cannot be undone.</div>
      <ErrorAlert title={failure} error={removal.error}>
        {remedy}
      </ErrorAlert>
    </Dialog>
  );
}
