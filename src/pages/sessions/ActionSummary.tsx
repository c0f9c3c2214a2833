import { Alert } from '@grafana/ui';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactElement, ReactNode } from 'react';

import type { ActionPreview } from '../../../engine/model/api/sessions';
import { Loaded } from '../../components/Loaded';
import { counted } from '../../format/numbers';

interface Props {
  preview: UseQueryResult<ActionPreview>;
  severity: 'info' | 'warning';
  /** Completes "12 sessions …". */
  outcome: string;
  /** Whether to say how many sessions close before their period ends. */
  releases: boolean;
  children: (preview: ActionPreview) => ReactNode;
}

/** What an action would do, by the engine's count. */
export function ActionSummary({ preview, severity, outcome, releases, children }: Props): ReactElement {
  return (
    <Loaded query={preview} what="the number of sessions">
      {(counts) => {
        if (counts.sessions === 0) {
          return <Alert severity="info" bottomSpacing={0} title="None of these sessions is open any more" />;
        }
        const closesEarly = releases && counts.closingEarly > 0;
        return (
          <Alert
            severity={closesEarly ? 'warning' : severity}
            bottomSpacing={0}
            title={`${counted(counts.sessions, 'session')} ${outcome}`}
          >
            {children(counts)}
            {closesEarly &&
              ` ${counted(counts.closingEarly, 'session')} would close before the period ends; later events of the period then revise its result, or make a further part if it has other close rules.`}
          </Alert>
        );
      }}
    </Loaded>
  );
}
