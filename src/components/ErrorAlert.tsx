import { css } from '@emotion/css';
import { Alert, Stack } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import { UnknownOutcome } from '../data/Action';

import { UnknownOutcomeNotice } from './UnknownOutcomeNotice';
import { useOneAlert } from './useOneAlert';

interface Props {
  /** Says what did not happen. It is left out while that is not known. */
  title: string;
  /** Nothing is shown while it is null, so a mutation's `error` can be passed as it is. */
  error: Error | null;
  /** Takes its place, if given, while another alert names the same cause. */
  brief?: ReactNode;
  children?: ReactNode;
}

const message = css({ overflowWrap: 'anywhere' });

export function ErrorAlert({ error, ...rest }: Props): ReactElement | null {
  return error && <Failure error={error} {...rest} />;
}

function Failure({ title, error, brief, children }: Props & { error: Error }): ReactElement {
  const { ref, isNamedElsewhere } = useOneAlert(error, brief !== undefined);
  const alert =
    error instanceof UnknownOutcome ? (
      <UnknownOutcomeNotice doubt={error} />
    ) : (
      <Alert severity="error" title={title} bottomSpacing={0}>
        <Stack direction="column" alignItems="flex-start">
          <div className={message}>{error.message}</div>
          {children}
        </Stack>
      </Alert>
    );
  return <div ref={ref}>{isNamedElsewhere ? brief : alert}</div>;
}
