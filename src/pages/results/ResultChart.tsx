import { Box, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Result } from '../../../engine/model/api/results';
import type { QuerySource } from '../../../engine/model/query/query';
import { TimeSeriesChart } from '../../components/chart/TimeSeriesChart';
import { ExactLinkButton } from '../../components/exactLinks';
import { parseGroup } from '../../components/filters/group';
import { Loaded } from '../../components/Loaded';
import { Picker } from '../../components/Picker';
import { Toolbar } from '../../components/Toolbar';
import { isNumber } from '../../data/json';
import { useSeries } from '../../data/queries';
import type { ResultFilter } from '../../data/results';
import { useHasRole } from '../../data/status';
import { valueText } from '../../format/values';
import { exploreHref, findDataSource } from '../../navigation/grafanaLinks';
import { useUrlState } from '../../navigation/useUrlState';

import { fieldsBut } from './fields';

const MAX_SERIES = 10;

interface Props {
  filter: ResultFilter;
  /** Some of the results, whose numbers are offered. */
  sample: Result[];
  groupBy: readonly string[];
  zone: string;
}

export function ResultChart({ filter, sample, groupBy, zone }: Props): ReactElement | null {
  const [url, setUrl] = useUrlState<'value'>();
  const numeric = sample.flatMap((result) =>
    Object.entries(fieldsBut(result, groupBy)).filter(([, value]) => isNumber(value))
  );
  const names = [...new Set(numeric.map(([name]) => name))];
  const value = url.value ?? names[0];
  if (value === undefined) {
    return null;
  }
  return (
    <Chart filter={filter} value={value} zone={zone}>
      <Picker
        label="Value"
        options={names.map((name) => ({ label: name, value: name }))}
        value={value}
        onChange={(value) => setUrl({ value })}
      />
    </Chart>
  );
}

function Chart({
  filter,
  value,
  zone,
  children,
}: Pick<Props, 'filter' | 'zone'> & { value: string; children: ReactElement }): ReactElement {
  const { solution, stream, group, search, range } = filter;
  const filters = Object.entries(parseGroup(group)).map(([field, wanted]) => ({
    field,
    values: [valueText(wanted ?? '')],
  }));
  const query: QuerySource = {
    queryType: 'resultValues',
    solution,
    stream,
    filters,
    search,
    values: [value],
    top: MAX_SERIES,
  };
  const answer = useSeries(solution, query, range);
  const source = useHasRole('Editor') && findDataSource();
  const shown = answer.data?.range;
  const explore = source && shown && (
    <ExactLinkButton
      variant="secondary"
      fill="text"
      icon="compass"
      href={exploreHref(source, query, range ?? { from: String(shown.from), to: String(shown.to + 1) })}
    >
      Open in Explore
    </ExactLinkButton>
  );

  return (
    <Box
      display="flex"
      direction="column"
      gap={1}
      padding={1.5}
      borderStyle="solid"
      borderColor="weak"
      borderRadius="default"
    >
      <Toolbar actions={explore}>
        {children}
        <Text color="secondary">{answer.data?.notices.join(' ') ?? ''}</Text>
      </Toolbar>
      <Loaded query={answer} what="the chart">
        {({ series, range }) => (
          <TimeSeriesChart label={`${value} over time`} series={series} range={range} height={200} timeZone={zone} />
        )}
      </Loaded>
    </Box>
  );
}
