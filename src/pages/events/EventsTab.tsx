import { Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Fate } from '../../../engine/model/api/kept-events';
import { Empty } from '../../components/Empty';
import { ExportButtons } from '../../components/ExportButtons';
import { Picker } from '../../components/Picker';
import { Refresh } from '../../components/Refresh';
import { TimeRangeFilter } from '../../components/TimeRangeFilter';
import { Toolbar } from '../../components/Toolbar';
import { type EventFilter, eventsExportHref } from '../../data/kept-events';
import { rangeFromUrl } from '../../navigation/timeRange';
import { useUrlState } from '../../navigation/useUrlState';
import { useRevision } from '../builder/definition/revision';
import type { TabProps } from '../solution/TabProps';

import { FATES } from './eventColumns';
import { EventList } from './EventList';
import { ExpressionSearch } from './ExpressionSearch';
import { keptText, WithKeptEvents } from './WithKeptEvents';

type EventsKey = 'stream' | 'from' | 'to' | 'where' | 'fate';

const ANY = 'any';
const CHOICES = (Object.keys(FATES) as Fate[]).filter((fate) => fate !== 'unknown');

export default function EventsTab({ solution }: TabProps): ReactElement {
  const [url, setUrl] = useUrlState<EventsKey>();
  const all = useRevision(solution)?.definition.streams ?? [];
  const streams = all.filter(({ from }) => from === undefined);
  // Another tab may pass on a branch, whose events were sent to its source.
  const sourceOf = (name: string): string => {
    const from = all.find((one) => one.name === name)?.from?.[0];
    return from === undefined ? name : sourceOf(from);
  };
  const name = url.stream ? sourceOf(url.stream) : (streams.find(({ keepEvents }) => keepEvents) ?? streams[0])?.name;
  const stream = streams.find((one) => one.name === name);

  return (
    <>
      <Toolbar actions={<Refresh solution={solution.name} />}>
        <Picker
          label="Stream"
          options={streams.map(({ name }) => ({ label: name, value: name }))}
          value={name}
          onChange={(stream) => setUrl({ stream, where: undefined }, { push: true })}
        />
        {url.stream && url.stream !== name && (
          <Text color="secondary">
            The branch {url.stream} keeps no events. These were sent to {name}.
          </Text>
        )}
      </Toolbar>
      {stream ? (
        <StreamEvents key={name} solution={solution.name} stream={stream.name} zone={stream.time.zone} />
      ) : (
        <Empty title="This solution has no such stream">Events are kept by the stream that they are sent to.</Empty>
      )}
    </>
  );
}

function StreamEvents({ solution, stream, zone }: Record<'solution' | 'stream' | 'zone', string>): ReactElement {
  const [url, setUrl] = useUrlState<EventsKey>();
  const range = rangeFromUrl(url, zone);
  const fate = CHOICES.find((one) => one === url.fate);
  const filter: EventFilter = { solution, stream, range, where: url.where, fate };
  const exports = (
    <ExportButtons name={`${solution}-${stream}-events`} hrefOf={(format) => eventsExportHref(filter, format)} />
  );

  return (
    <WithKeptEvents solution={solution} stream={stream}>
      {(summary) => (
        <>
          <Text color="secondary">{keptText(summary, zone)}</Text>
          <Toolbar actions={exports}>
            <TimeRangeFilter range={range} zone={zone} onChange={setUrl} />
            <ExpressionSearch value={url.where} onChange={(where) => setUrl({ where })} />
            <Picker
              label="Fate"
              options={[{ label: 'Any', value: ANY }, ...CHOICES.map((value) => ({ label: FATES[value].text, value }))]}
              value={fate ?? ANY}
              onChange={(fate) => setUrl({ fate: fate === ANY ? undefined : fate })}
            />
          </Toolbar>
          <EventList
            label="Kept events"
            filter={filter}
            description={`The events of ${stream}${range ? ' in the chosen time range' : ''}`}
            zone={zone}
            empty={<Empty title={summary.events > 0 ? 'No event matches' : 'No events yet'} />}
          />
        </>
      )}
    </WithKeptEvents>
  );
}
