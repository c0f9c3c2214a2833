import { css } from '@emotion/css';
import { Alert, type AlertVariant, Stack } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  severity: AlertVariant;
  title: string;
  children?: ReactNode;
  /** Small buttons, under the text. */
  actions?: ReactNode;
}

const wrapping = css({ overflowWrap: 'anywhere' });

/** An alert that takes no more room than it needs. */
export function Notice({ severity, title, children, actions }: Props): ReactElement {
  return (
    <div className={wrapping}>
      <Alert severity={severity} title={title} bottomSpacing={0}>
        <Stack direction="column">
          {children}
          {actions && <Stack wrap="wrap">{actions}</Stack>}
        </Stack>
      </Alert>
    </div>
  );
}
