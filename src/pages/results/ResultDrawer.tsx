import { Drawer, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { ResultRevision } from '../../../engine/model/api/results';
import { Empty } from '../../components/Empty';
import { Facts } from '../../components/Facts';
import { JsonView } from '../../components/JsonView';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { Section } from '../../components/Section';
import { ValueChanges } from '../../components/ValueChanges';
import { useRevisions } from '../../data/results';
import { formatTime } from '../../format/times';
import { groupText } from '../../format/values';
import { EventsBehind } from '../events/EventsBehind';

import { fieldsBut } from './fields';
import { FILLED, isFilled, PARTIAL } from './marks';
import { Revisions } from './Revisions';

interface Props {
  solution: string;
  stream: string;
  resultKey: string;
  groupBy: readonly string[];
  zone: string;
  onClose: () => void;
}

/** A result as it stands, how it came to be so, and the events behind it. */
export function ResultDrawer({ solution, stream, resultKey, groupBy, zone, onClose }: Props): ReactElement {
  const query = useRevisions(solution, stream, resultKey);

  const details = (revisions: ResultRevision[]): ReactElement => {
    const result = revisions.at(-1)?.result ?? {};
    const { meta } = result;
    const group = Object.fromEntries(Object.entries(result).filter(([field]) => groupBy.includes(field)));
    return (
      <>
        {meta?.withdrawn && (
          <Notice severity="warning" title="This result is withdrawn">
            It no longer exists, as when its events are retracted or a filter now drops it. Totals and exports leave it
            out.
          </Notice>
        )}
        {meta && isFilled(meta) && (
          <Notice severity="info" title="This result is filled">
            {FILLED}
          </Notice>
        )}
        {meta?.partial && (
          <Notice severity="warning" title="This result is partial">
            {PARTIAL}
          </Notice>
        )}
        <Facts
          facts={{
            Group: groupText(group) || undefined,
            Covers: meta && `${formatTime(meta.start, zone)} to ${formatTime(meta.end, zone)} (${zone})`,
            Values: meta?.withdrawn ? undefined : (
              <ValueChanges before={null} after={fieldsBut(result, [...groupBy, 'meta'])} />
            ),
            Key: resultKey,
          }}
        />
        <Revisions revisions={revisions} groupBy={groupBy} zone={zone} />
        <EventsBehind solution={solution} stream={stream} result={resultKey} noun="result" zone={zone} />
        <Section title="JSON">
          <JsonView label="The result as JSON" value={result} />
        </Section>
      </>
    );
  };

  return (
    <Drawer title="Result" subtitle={stream} size="lg" onClose={onClose}>
      <Stack direction="column" gap={3}>
        {query.error?.status === 404 ? (
          <Empty title="There is no such result">Its retention may have ended.</Empty>
        ) : (
          <Loaded query={query} what="the result">
            {details}
          </Loaded>
        )}
      </Stack>
    </Drawer>
  );
}
