import { Badge, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { SessionView } from '../../../engine/model/api/sessions';
import { useNow } from '../../components/Time';
import { formatCount } from '../../format/numbers';
import { formatTime } from '../../format/times';

import { bufferProgress, timeLeft } from './progress';

/** When a session is released, and what holds or troubles it. */
export function Timeout({ session }: { session: SessionView }): ReactElement {
  const now = useNow();
  const { timeoutAt, pinned, held, late, script } = session;
  return (
    <Stack alignItems="center">
      {timeoutAt === null ? (
        <Text color="secondary">None</Text>
      ) : (
        <time dateTime={timeoutAt} title={formatTime(timeoutAt)}>
          {timeLeft(timeoutAt, now)}
        </time>
      )}
      {pinned && (
        <Badge color="blue" text="Pinned" tooltip="An operator set this timeout. Later events do not move it." />
      )}
      {held && <Badge color="purple" text="Held" tooltip="It waits for a backfill to end." />}
      {late && <Badge color="darkgrey" text="Late" tooltip="It opened after its period had ended." />}
      {script?.error && <Badge color="red" text="Failed" tooltip={script.error} />}
    </Stack>
  );
}

export function EventCount({ session: { count } }: { session: SessionView }): ReactElement {
  return count === 0 ? (
    <Badge color="darkgrey" text="Empty" tooltip="No event has come for it yet. It gives a result all the same." />
  ) : (
    <>{formatCount(count)}</>
  );
}

export function Progress({ session }: { session: SessionView }): ReactElement {
  return <>{bufferProgress(session, useNow())}</>;
}
