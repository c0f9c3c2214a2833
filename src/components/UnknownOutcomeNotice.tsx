import { Button } from '@grafana/ui';
import type { ReactElement } from 'react';

import { Overdue, type UnknownOutcome } from '../data/Action';

import { ignoreRepeatedClicks } from './ignoreRepeatedClicks';
import { Notice } from './Notice';

/** The buttons go at once, so the second click of a double click would hit what takes their place. */
const once = (act: () => void) => (): void => {
  ignoreRepeatedClicks();
  act();
};

export function UnknownOutcomeNotice({ doubt }: { doubt: UnknownOutcome }): ReactElement {
  const { message, asking } = doubt;
  const actions = asking?.again && (
    <>
      <Button size="sm" variant="secondary" icon="sync" onClick={once(asking.again)}>
        Ask again
      </Button>
      <Button size="sm" variant="secondary" fill="outline" onClick={once(asking.stop)}>
        Stop asking
      </Button>
    </>
  );
  if (doubt instanceof Overdue) {
    return (
      <Notice severity="warning" title="No answer yet" actions={actions}>
        {asking?.again ? 'You can wait or ask again' : 'Weir is asking again'}, and it will not be done twice. Leaving
        takes nothing back.
      </Notice>
    );
  }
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
