import { Checkbox, RadioButtonGroup, Text } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import type { AggregatorSummary } from '../../../engine/model/api/sessions';
import { Empty } from '../../components/Empty';
import { ExportButtons } from '../../components/ExportButtons';
import { withGroupValue } from '../../components/filters/group';
import { GroupFilter } from '../../components/filters/GroupFilter';
import { Loaded } from '../../components/Loaded';
import { Picker } from '../../components/Picker';
import { Refresh } from '../../components/Refresh';
import { SearchInput } from '../../components/SearchInput';
import { Pager } from '../../components/table/Pager';
import { TimeRangeFilter } from '../../components/TimeRangeFilter';
import { Toolbar } from '../../components/Toolbar';
import { WithStreams } from '../../components/WithStreams';
import { type ResultFilter, resultsExportHref, useResults } from '../../data/results';
import { useAggregators } from '../../data/sessions';
import { rangeFromUrl } from '../../navigation/timeRange';
import { useUrlState } from '../../navigation/useUrlState';
import type { TabProps } from '../solution/TabProps';

import { metaOf } from './marks';
import { NoResults } from './NoResults';
import { ResultChart } from './ResultChart';
import { ResultDrawer } from './ResultDrawer';
import { ResultTable } from './ResultTable';
import { ExportCaveat, StillOpen } from './StillOpen';

type ResultsKey = 'stream' | 'from' | 'to' | 'group' | 'search' | 'combine' | 'withdrawn' | 'value' | 'result';

/** By the value of `combine`. */
const VIEWS = [
  { value: '', label: 'Current', description: 'Each result once, as it stands now' },
  { value: 'false', label: 'All revisions', description: 'Every revision, so a column does not add up' },
  {
    value: 'true',
    label: 'Parts combined',
    description: 'Joins the results of a period that has other close rules too',
  },
];

export function ResultsTab({ solution: { name: solution } }: TabProps): ReactElement {
  const aggregators = useAggregators(solution);
  const [url, setUrl] = useUrlState<ResultsKey>();

  return (
    <WithStreams solution={solution}>
      {(streams) => {
        const stream = url.stream ?? streams[0].name;
        return (
          <>
            <Toolbar actions={<Refresh solution={solution} />}>
              <Picker
                label="Stream"
                options={streams.map(({ name }) => ({ label: name, value: name }))}
                value={stream}
                onChange={(stream) =>
                  setUrl({ stream, group: undefined, search: undefined, value: undefined }, { push: true })
                }
              />
              <SearchInput label="Search results" value={url.search} onChange={(search) => setUrl({ search })} />
            </Toolbar>
            {streams.some(({ name }) => name === stream) ? (
              <Loaded query={aggregators} what="aggregators">
                {(all) => (
                  <StreamResults
                    key={stream}
                    solution={solution}
                    stream={stream}
                    aggregator={all.findLast((one) => one.stream === stream)}
                  />
                )}
              </Loaded>
            ) : (
              <Empty title="This solution has no such stream" />
            )}
          </>
        );
      }}
    </WithStreams>
  );
}

interface Props {
  solution: string;
  stream: string;
  /** The stream's last, which gives its results their groups and periods. */
  aggregator: AggregatorSummary | undefined;
}

function StreamResults({ solution, stream, aggregator }: Props): ReactElement {
  const caveatId = useId();
  const [url, setUrl] = useUrlState<ResultsKey>();
  // A stream with no aggregator learns its zone from the first answer.
  const [zone, setZone] = useState(aggregator?.zone ?? 'UTC');
  const groupBy = aggregator?.groupBy ?? [];
  const combine = url.combine === 'true' || url.combine === 'false' ? url.combine : undefined;
  const search = url.search?.trim() || undefined;
  const filter: ResultFilter = { solution, stream, range: rangeFromUrl(url, zone), group: url.group, search, combine };
  const listsWithdrawn = combine === undefined && url.withdrawn === 'true';
  const { query, paging } = useResults(filter, listsWithdrawn);
  if (query.data && !query.isPlaceholderData && query.data.zone !== zone) {
    setZone(query.data.zone);
  }
  // A branch with no aggregator of its own passes revisions on.
  const hasRevisions = aggregator !== undefined || query.data?.items.every(metaOf);

  const exports = query.data && query.data.items.length > 0 && (
    <>
      <ExportCaveat id={caveatId} page={query.data} isSearch={search !== undefined} />
      <ExportButtons
        name={`${solution}-${stream}`}
        hrefOf={(format) => resultsExportHref(filter, format)}
        describedBy={query.data.openSessions === 0 ? undefined : caveatId}
      />
    </>
  );

  return (
    <>
      <Toolbar actions={exports}>
        <TimeRangeFilter range={filter.range} zone={zone} onChange={setUrl} />
        <GroupFilter fields={groupBy} value={url.group} onChange={(group) => setUrl({ group })} />
        {hasRevisions && (
          <RadioButtonGroup
            aria-label="Show"
            options={VIEWS}
            value={combine ?? ''}
            onChange={(combine) => setUrl({ combine })}
          />
        )}
        {hasRevisions && combine === undefined && (
          <Checkbox
            label="Show withdrawn"
            value={listsWithdrawn}
            onChange={() => setUrl({ withdrawn: listsWithdrawn ? undefined : 'true' })}
          />
        )}
        {/* A long search leaves the rows of the last one in place meanwhile. */}
        {query.isPlaceholderData && search !== undefined && <Text color="secondary">Searching…</Text>}
      </Toolbar>
      <Loaded query={query} what="results">
        {(page) => (
          <>
            <StillOpen filter={filter} page={page} />
            {page.items.length > 0 && (
              <>
                <ResultChart filter={filter} sample={page.items} groupBy={groupBy} zone={zone} />
                <ResultTable
                  results={page.items}
                  groupBy={groupBy}
                  zone={zone}
                  onGroup={(field, value) => setUrl({ group: withGroupValue(url.group, field, value) })}
                  onOpen={(result) => setUrl({ result }, { push: true })}
                />
              </>
            )}
            {page.items.length === 0 && paging.offset === 0 && !paging.next && (
              <NoResults filter={filter} hasSessions={aggregator !== undefined} />
            )}
            <Pager paging={paging} />
          </>
        )}
      </Loaded>
      {url.result && (
        <ResultDrawer
          key={url.result}
          {...{ solution, stream, groupBy, zone }}
          resultKey={url.result}
          onClose={() => setUrl({ result: undefined })}
        />
      )}
    </>
  );
}
