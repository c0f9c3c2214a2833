import { css } from '@emotion/css';
import { Alert, Stack } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import { UnknownOutcome } from '../data/Action';

import { UnknownOutcomeNotice } from './UnknownOutcomeNotice';

interface Props {
  /** Says what did not happen. It is left out while that is not known. */
  title: string;
  /** Nothing is shown while it is null, so a mutation's `error` can be passed as it is. */
  error: Error | null;
  children?: ReactNode;
}

const message = css({ overflowWrap: 'anywhere' });

export function ErrorAlert({ title, error, children }: Props): ReactElement | null {
  if (error instanceof UnknownOutcome) {
    return <UnknownOutcomeNotice doubt={error} />;
  }
  return (
    error && (
      <div>
        <Alert severity="error" title={title} bottomSpacing={0}>
          <Stack direction="column" alignItems="flex-start">
            <div className={message}>{error.message}</div>
            {children}
          </Stack>
        </Alert>
      </div>
    )
  );
}
