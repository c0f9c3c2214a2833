import { Button } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { UnknownOutcome } from '../data/Action';

import { Notice } from './Notice';

export function UnknownOutcomeNotice({ doubt: { message, asking } }: { doubt: UnknownOutcome }): ReactElement {
  const actions = asking?.again && (
    <>
      <Button size="sm" variant="secondary" icon="sync" onClick={() => asking.again?.()}>
        Ask again
      </Button>
      <Button size="sm" variant="secondary" fill="outline" onClick={() => asking.stop()}>
        Stop asking
      </Button>
    </>
  );
  return (
    <Notice severity="warning" title="It is not known whether this was done" actions={actions}>
      <div>{message}</div>
      <div>
        {asking
          ? `${asking.again ? 'You can ask again' : 'Weir is asking again'}, and it will not be done twice. Leaving takes nothing back.`
          : 'Check before you do it again.'}
      </div>
    </Notice>
  );
}
