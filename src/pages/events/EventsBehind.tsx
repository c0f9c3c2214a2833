import { Text } from '@grafana/ui';
import { type ReactElement, useMemo, useState } from 'react';

import { ExportButtons } from '../../components/ExportButtons';
import { Picker } from '../../components/Picker';
import { Section } from '../../components/Section';
import { Toolbar } from '../../components/Toolbar';
import { eventsExportHref } from '../../data/kept-events';
import { useSolution } from '../../data/solutions';
import { headsOf } from '../builder/definition/fields';
import { revisionOf } from '../builder/definition/revision';

import { EventList } from './EventList';
import { ExpressionSearch } from './ExpressionSearch';
import { WithKeptEvents } from './WithKeptEvents';

interface Props {
  solution: string;
  stream: string;
  /** A result's key, or an open session's id. */
  result: string;
  noun: 'result' | 'session';
  zone: string;
}

/** The events that count in a result or an open session, and those that were retracted from it. */
export function EventsBehind({ solution, stream: own, result, noun, zone }: Props): ReactElement {
  const { data: text } = useSolution(solution);
  const definition = useMemo(() => text && revisionOf(text)?.definition, [text]);
  // Each source of a join keeps and numbers its own events.
  const sources = definition ? headsOf(definition, own).map(({ name }) => name) : [];
  const [chosen, choose] = useState<string>();
  const stream = sources.length > 1 ? (chosen ?? (sources[0] as string)) : own;
  const [where, setWhere] = useState<string>();
  const filter = { solution, stream, result, where };
  return (
    <Section title="Events">
      {sources.length > 1 && (
        <Picker
          label="Sent to"
          options={sources.map((name) => ({ label: name, value: name }))}
          value={stream}
          onChange={choose}
        />
      )}
      <WithKeptEvents key={stream} solution={solution} stream={stream}>
        {() => (
          <>
            <Toolbar
              actions={
                <ExportButtons
                  name={`${solution}-${stream}-events`}
                  hrefOf={(format) => eventsExportHref(filter, format)}
                />
              }
            >
              <ExpressionSearch value={where} onChange={setWhere} />
            </Toolbar>
            <EventList
              label="Counted events"
              filter={filter}
              description={`The events behind this ${noun}`}
              zone={zone}
              empty={<Text color="secondary">{where ? 'No event matches.' : 'No event counts in it.'}</Text>}
            />
            <EventList
              label="Retracted events"
              filter={{ solution, stream, result, fate: 'retracted' }}
              description={`The events that were retracted from this ${noun}`}
              zone={zone}
              heading={
                <Text element="h3" variant="h5">
                  Retracted events
                </Text>
              }
            />
          </>
        )}
      </WithKeptEvents>
    </Section>
  );
}
