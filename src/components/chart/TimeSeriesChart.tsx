import { css } from '@emotion/css';
import { dateTimeFormat, getTimeZone, type GrafanaTheme2 } from '@grafana/data';
import { Box, Text, UPlotChart, useStyles2, useTheme2 } from '@grafana/ui';
import { type ReactElement, useMemo, useState } from 'react';

import { formatDouble } from '../../format/quantities';

import { formatValue, plotConfig, seriesColor } from './plotConfig';
import { alignSeries, type ChartRange, type ChartSeries } from './series';
import { useWidth } from './useWidth';

interface Props {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  series: readonly ChartSeries[];
  range: ChartRange;
  /** Of the plot, without its legend. */
  height?: number;
  timeZone?: string;
}

export function TimeSeriesChart({ series, height = 240, ...props }: Props): ReactElement {
  if (series.some(({ values }) => values.some((value) => value !== null))) {
    return <Plot series={series} height={height} {...props} />;
  }
  return (
    <Box height={`${height}px`} display="flex" alignItems="center" justifyContent="center">
      <Text color="secondary">No data</Text>
    </Box>
  );
}

function legendText(value: number | null | undefined, unit: string | undefined): string {
  if (typeof value !== 'number' || !Number.isFinite(value)) {
    return '–';
  }
  return unit === undefined ? formatDouble(value) : formatValue(value, unit);
}

function Plot({ label, series, range, height, timeZone = getTimeZone() }: Props & { height: number }): ReactElement {
  const theme = useTheme2();
  const styles = useStyles2(getStyles);
  const [ref, width] = useWidth();
  const [cursor, setCursor] = useState<number | null>(null);

  const { from, to } = range;
  const data = useMemo(() => alignSeries(series), [series]);
  const config = useMemo(
    () => plotConfig({ series, range: { from, to }, theme, timeZone, onCursor: setCursor }),
    [series, from, to, theme, timeZone]
  );
  const cursorTime = cursor === null ? undefined : data[0][cursor];

  return (
    <figure className={styles.figure} aria-label={label}>
      <div ref={ref} className={styles.plot} style={{ height }}>
        {width > 0 && <UPlotChart config={config} data={data} width={width} height={height} />}
      </div>
      <ul className={styles.legend} aria-label="Legend" tabIndex={0}>
        {series.map(({ name, values, unit }, index) => {
          const value = cursor === null ? values.at(-1) : data[index + 1]?.[cursor];
          return (
            <li key={index}>
              <span className={styles.swatch} style={{ background: seriesColor(theme, index) }} />
              {name} <Text color="secondary">{legendText(value, unit)}</Text>
            </li>
          );
        })}
      </ul>
      {cursorTime !== undefined && <span className={styles.time}>{dateTimeFormat(cursorTime, { timeZone })}</span>}
    </figure>
  );
}

const getStyles = (theme: GrafanaTheme2): Record<'figure' | 'plot' | 'legend' | 'swatch' | 'time', string> => ({
  figure: css({ position: 'relative', margin: 0, width: '100%', ...theme.typography.bodySmall }),
  // The canvas has a width in pixels, which must not keep its parent from shrinking.
  plot: css({ contain: 'inline-size', overflow: 'hidden' }),
  legend: css({
    display: 'flex',
    flexWrap: 'wrap',
    gap: theme.spacing(0.25, 2),
    maxHeight: theme.spacing(8),
    margin: theme.spacing(0.5, 0, 0),
    overflowY: 'auto',
    listStyle: 'none',
    span: { fontSize: 'inherit' },
  }),
  swatch: css({
    display: 'inline-block',
    width: 14,
    height: 4,
    marginRight: theme.spacing(1),
    borderRadius: theme.shape.radius.pill,
    verticalAlign: 'middle',
  }),
  time: css({
    position: 'absolute',
    top: 0,
    right: 0,
    padding: theme.spacing(0, 0.5),
    background: theme.colors.background.secondary,
    pointerEvents: 'none',
  }),
});
