import { InlineFieldRow } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Activity } from '../../../../engine/model/api/activity';
import { Names, optionsOf } from '../controls';

import type { FormProps } from './FormProps';
import { FunctionsRow } from './sourceRows';

const ACTION_OPTIONS = optionsOf<Activity['action']>({
  define: 'Definition saved',
  timeout: 'Timeout edited',
  flush: 'Sessions flushed',
  delete: 'Sessions deleted',
  undo: 'Deletion undone',
  table: 'Table uploaded',
  pause: 'Stream paused',
  resume: 'Stream resumed',
  resend: 'Rejected events re-sent',
  dismiss: 'Rejected events dismissed',
  redeliver: 'Refused results sent again',
  discard: 'Refused results given up',
  fill: 'Topology filled',
  retract: 'Events retracted',
  restore: 'Events restored',
  recompute: 'Results recomputed',
});

export function AnnotationsForm(props: FormProps<'annotations'>): ReactElement {
  const { settings, change } = props;
  return (
    <>
      <FunctionsRow {...props} functionList="aggregators" />
      <InlineFieldRow>
        <Names
          label="Actions"
          options={ACTION_OPTIONS}
          value={settings.actions}
          onChange={(actions) => change({ actions })}
        />
      </InlineFieldRow>
    </>
  );
}
