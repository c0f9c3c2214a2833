import { formattedValueToString, getValueFormat, type GrafanaTheme2 } from '@grafana/data';
import {
  AxisPlacement,
  DrawStyle,
  PointVisibility,
  ScaleDirection,
  ScaleOrientation,
  UPlotConfigBuilder,
} from '@grafana/ui';

import type { ChartRange, ChartSeries } from './series';

interface PlotOptions {
  series: readonly ChartSeries[];
  range: ChartRange;
  theme: GrafanaTheme2;
  timeZone: string;
  /** Takes the index of the time under the cursor, or null once the cursor has left. */
  onCursor: (index: number | null) => void;
}

export function seriesColor(theme: GrafanaTheme2, index: number): string {
  const { palette, getColorByName } = theme.visualization;
  return getColorByName(palette[index % palette.length] ?? 'green');
}

export function formatValue(value: number, unit = 'short', decimals?: number | null): string {
  return formattedValueToString(getValueFormat(unit)(value, decimals));
}

export function plotConfig({ series, range, theme, timeZone, onCursor }: PlotOptions): UPlotConfigBuilder {
  const builder = new UPlotConfigBuilder(timeZone);
  builder.addScale({
    scaleKey: 'x',
    isTime: true,
    orientation: ScaleOrientation.Horizontal,
    direction: ScaleDirection.Right,
    range: () => [range.from, range.to],
  });
  builder.addAxis({ scaleKey: 'x', isTime: true, placement: AxisPlacement.Bottom, timeZone, theme });

  series.forEach(({ unit }, index) => {
    const scaleKey = `y/${unit ?? ''}`;
    builder.addScale({ scaleKey, orientation: ScaleOrientation.Vertical, direction: ScaleDirection.Up, softMin: 0 });
    if (series.findIndex((other) => other.unit === unit) === index) {
      builder.addAxis({ scaleKey, theme, formatValue: (value: number, places) => formatValue(value, unit, places) });
    }
    builder.addSeries({
      scaleKey,
      theme,
      drawStyle: DrawStyle.Line,
      lineColor: seriesColor(theme, index),
      lineWidth: 1.5,
      showPoints: PointVisibility.Auto,
      pointSize: 5,
    });
  });

  // Room for the half of a time label that overhangs the plot. The longest is like 23:59:59.500.
  builder.setPadding([8, 40, 0, 0]);
  builder.setCursor({ y: false, drag: { x: false, y: false } });
  builder.addHook('setCursor', (plot) => onCursor(plot.cursor.idx ?? null));
  return builder;
}
