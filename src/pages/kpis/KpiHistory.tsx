import { getTimeZone } from '@grafana/data';
import { Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { HistorySeries, TopologyNode } from '../../../engine/model/api/topologies';
import type { ChartSeries } from '../../components/chart/series';
import { TimeSeriesChart } from '../../components/chart/TimeSeriesChart';
import { Loaded } from '../../components/Loaded';
import { Picker } from '../../components/Picker';
import { Section } from '../../components/Section';
import { TimeRangeFilter } from '../../components/TimeRangeFilter';
import { useNodeHistory } from '../../data/topologies';
import { rangeFromUrl } from '../../navigation/timeRange';

import type { TopologyProps } from './NodeList';
import { useKpisUrl } from './url';

type Props = TopologyProps & { node: TopologyNode };

const MEASURED_ONLY = 'Only measured values are drawn. The default leaves a gap.';

export function KpiHistory(props: Props): ReactElement {
  const { summary, node } = props;
  return summary.levels.some(({ name, history }) => name === node.level && history) ? (
    <Chart {...props} />
  ) : (
    <Text color="secondary">No history is kept for the level {node.level}.</Text>
  );
}

/** Where a point stands for several samples that differ, their extremes are drawn too, so that a short outage shows. */
function linesOf({ times, kpis, min, max }: HistorySeries, kpi: string): ChartSeries[] {
  const lineOf = (name: string, values: HistorySeries['kpis'] | undefined): ChartSeries => ({
    name,
    times,
    values: values?.[kpi]?.map((value) => (value === null ? null : Number(value))) ?? [],
  });
  const [lowest, highest] = [lineOf(`${kpi}, lowest`, min), lineOf(`${kpi}, highest`, max)];
  return lowest.values.some((value, at) => value !== highest.values[at])
    ? [lineOf(`${kpi}, mean`, kpis), lowest, highest]
    : [lineOf(kpi, kpis)];
}

function Chart({ topology, summary: { kpis }, node }: Props): ReactElement {
  const [url, setUrl] = useKpisUrl();
  const zone = getTimeZone();
  const range = rangeFromUrl(url, zone) ?? { from: 'now-1h', to: 'now', zone };
  const kpi = kpis.find((name) => name === url.kpi) ?? kpis[0] ?? '';
  const query = useNodeHistory(topology, node, range);

  return (
    <Section title="History" description={node.defaults?.includes(kpi) ? MEASURED_ONLY : undefined}>
      <Stack wrap="wrap">
        <Picker
          label="KPI"
          options={kpis.map((name) => ({ label: name, value: name }))}
          value={kpi}
          onChange={(kpi) => setUrl({ kpi })}
        />
        <TimeRangeFilter isRequired range={range} zone={zone} onChange={setUrl} />
      </Stack>
      <Loaded query={query} what="the history">
        {({ series, range }) => {
          const drawn = series ? linesOf(series, kpi) : [];
          return <TimeSeriesChart label={`${kpi} over time`} series={drawn} range={range} height={200} />;
        }}
      </Loaded>
    </Section>
  );
}
