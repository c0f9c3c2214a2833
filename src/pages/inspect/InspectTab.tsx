import { Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { AggregatorSummary } from '../../../engine/model/api/sessions';
import type { AggregateDefinition } from '../../../engine/model/definition/aggregate';
import { Empty } from '../../components/Empty';
import { Loaded } from '../../components/Loaded';
import { Picker } from '../../components/Picker';
import { Refresh } from '../../components/Refresh';
import { Toolbar } from '../../components/Toolbar';
import { useAggregators } from '../../data/sessions';
import { useUrlState } from '../../navigation/useUrlState';
import { useRevision } from '../builder/definition/revision';
import { aggregatorName, refOf } from '../sessions/aggregators';
import { MissingPartitions } from '../sessions/MissingPartitions';
import { NoAggregators } from '../sessions/NoAggregators';
import { Overview } from '../sessions/Overview';
import type { TabProps } from '../solution/TabProps';

import { SessionList } from './SessionList';
import type { InspectKey } from './url';

const UNFILTERED = { search: undefined, group: undefined, start: undefined, sort: undefined, session: undefined };

function describe(
  { kind, groupBy, period }: AggregatorSummary,
  { every, fill }: Partial<AggregateDefinition> = {}
): string {
  const basics = [kind, groupBy.length > 0 && `by ${groupBy.join(', ')}`, period && `per ${period}`];
  const phrases = [
    basics.filter(Boolean).join(' '),
    every && `sliding every ${every}`,
    fill && `filled for ${fill.for}`,
  ];
  return phrases.filter(Boolean).join(', ');
}

/** What the sessions of a sliding or filled aggregate are. */
function StepsNote({ settings: { every, fill } }: { settings: AggregateDefinition }): ReactElement | null {
  return every === undefined && fill === undefined ? null : (
    <Text element="p" color="secondary">
      {every && 'A session takes the events of one step. Its values are those of the whole period that ends with it. '}
      An empty session belongs to a silent group that is still owed a result. Delete it to end that group&apos;s results
      until its next event.
    </Text>
  );
}

export function InspectTab({ solution: text }: TabProps): ReactElement {
  const solution = text.name;
  const streams = useRevision(text)?.definition.streams;
  const query = useAggregators(solution);
  const [url, setUrl] = useUrlState<InspectKey>();

  const view = (aggregators: AggregatorSummary[]): ReactElement => {
    const named = aggregators.filter(
      (one) => (url.stream ?? one.stream) === one.stream && (url.function ?? one.function) === one.function
    );
    // As in a query, a stream stands for its last aggregator.
    const wanted = named.at(url.stream === undefined ? 0 : -1);
    // Another tab may pass on a stream that holds no sessions.
    const isStandIn = !wanted && url.function === undefined && streams?.some(({ name }) => name === url.stream);
    const aggregator = isStandIn ? aggregators[0] : wanted;
    const settings = streams
      ?.find(({ name }) => name === aggregator?.stream)
      ?.functions.find(({ name }) => name === aggregator?.function)?.aggregate;
    const choose = (name: string): void => {
      const chosen = aggregators.find((one) => aggregatorName(one) === name);
      setUrl({ ...UNFILTERED, ...(chosen && refOf(chosen)) }, { push: true });
    };
    return (
      <>
        <Toolbar actions={<Refresh solution={solution} />}>
          <Picker
            label="Aggregator"
            options={aggregators.map(aggregatorName).map((name) => ({ label: name, value: name }))}
            value={aggregator && aggregatorName(aggregator)}
            onChange={choose}
          />
          {aggregator && <Text color="secondary">{describe(aggregator, settings)}</Text>}
        </Toolbar>
        {isStandIn && (
          <Text color="secondary">
            The stream {url.stream} has no aggregator. These are the sessions of {aggregator?.stream}.
          </Text>
        )}
        {aggregator ? (
          <>
            <MissingPartitions aggregators={[aggregator]} />
            <Overview aggregators={[aggregator]} />
            {settings && <StepsNote settings={settings} />}
            <SessionList key={aggregatorName(aggregator)} solution={solution} aggregator={aggregator} />
          </>
        ) : (
          <Empty title="This solution has no such aggregator">
            It may have been renamed or removed. Choose another above.
          </Empty>
        )}
      </>
    );
  };

  return (
    <Loaded query={query} what="aggregators">
      {(aggregators) => (aggregators.length === 0 ? <NoAggregators solution={solution} /> : view(aggregators))}
    </Loaded>
  );
}
