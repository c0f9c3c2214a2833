import { Drawer, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { AggregatorSummary, SessionAction, SessionView } from '../../../engine/model/api/sessions';
import { Empty } from '../../components/Empty';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Facts } from '../../components/Facts';
import { JsonView } from '../../components/JsonView';
import { Loaded } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { Timestamp } from '../../components/Time';
import { ValueChanges } from '../../components/ValueChanges';
import { useSession } from '../../data/sessions';
import { useHasRole } from '../../data/status';
import { counted } from '../../format/numbers';
import { formatTime } from '../../format/times';
import { groupText } from '../../format/values';
import { EventsBehind } from '../events/EventsBehind';
import { ActionButtons } from '../sessions/ActionControls';
import { aggregatorName } from '../sessions/aggregators';

import { BufferedEvents } from './BufferedEvents';
import { EventCount, Progress, Timeout } from './SessionState';

interface Props {
  solution: string;
  aggregator: AggregatorSummary;
  id: string;
  onAction: (action: SessionAction, session: SessionView) => void;
  onClose: () => void;
}

export function SessionDrawer({ solution, aggregator, id, onAction, onClose }: Props): ReactElement {
  const query = useSession(solution, aggregator, id);
  const canAct = useHasRole('Editor');
  const { zone } = aggregator;
  const spanOf = ({ start, end }: Pick<SessionView, 'start' | 'end'>): string =>
    `${formatTime(start, zone)} to ${formatTime(end, zone)}`;

  const details = (session: SessionView): ReactElement => (
    <>
      {canAct && (
        <Stack wrap="wrap">
          <ActionButtons object="session" onAction={(action) => onAction(action, session)} />
        </Stack>
      )}
      {session.script?.error && (
        <ErrorAlert title="The script failed on timeout" error={new Error(session.script.error)} />
      )}
      <Facts
        facts={{
          Group: groupText(session.group) || undefined,
          Covers: `${spanOf(session)} (${zone})`,
          Values:
            Object.keys(session.values).length > 0 ? <ValueChanges before={null} after={session.values} /> : undefined,
          Events: session.buffer ? <Progress session={session} /> : <EventCount session={session} />,
          'Sliding period':
            session.slidingPeriod &&
            `${spanOf(session.slidingPeriod)}, with ${counted(session.slidingPeriod.count, 'event')}`,
          Created: <Timestamp time={session.createdAt} />,
          Updated: <Timestamp time={session.updatedAt} />,
          Timeout: <Timeout session={session} />,
        }}
      />
      {session.buffer ? (
        <BufferedEvents solution={solution} aggregator={aggregator} session={session} />
      ) : (
        <EventsBehind solution={solution} stream={aggregator.stream} result={id} noun="session" zone={zone} />
      )}
      {session.script && (
        <Section title="Script data">
          <JsonView label="session.data" value={session.script.data} />
        </Section>
      )}
      <Section title="JSON">
        <JsonView label="The session as JSON" value={session} />
      </Section>
    </>
  );

  return (
    <Drawer title="Session" subtitle={aggregatorName(aggregator)} size="lg" onClose={onClose}>
      <Stack direction="column" gap={3}>
        {query.error?.status === 404 ? (
          <Empty title="This session is no longer open">It was released, deleted or merged into another.</Empty>
        ) : (
          <Loaded query={query} what="the session">
            {details}
          </Loaded>
        )}
      </Stack>
    </Drawer>
  );
}
