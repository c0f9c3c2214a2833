import { css } from '@emotion/css';
import { dateTime, type TimeRange } from '@grafana/data';
import { IconButton, Stack, TimeRangeInput } from '@grafana/ui';
import type { MouseEvent, ReactElement } from 'react';

import { rangeToUrl, type RawRange, timeRangeOf } from '../navigation/timeRange';

interface Props {
  range: RawRange | undefined;
  zone: string;
  /** There is no "all time". */
  isRequired?: boolean;
  onChange: (range: { from: string | undefined; to: string | undefined }) => void;
}

const NEVER = dateTime(NaN);
const NO_RANGE: TimeRange = { from: NEVER, to: NEVER, raw: { from: NEVER, to: NEVER } };

/** Grafana hangs the panel from the button's lower left corner, even off the screen. This moves it back by as much. */
const onScreen = css({
  '> div > section': {
    '--beside': '8px',
    '--below': '8px',
    translate: `min(0px, max(8px - var(--left), 100vw - var(--left) - 100% - var(--beside)))
      min(0px, max(8px - var(--top), 100vh - var(--top) - 100% - var(--below)))`,
    '> div': { position: 'relative', top: 0 },
    // The calendar opens to its right, and a month of six weeks is taller than the panel.
    '&:has(section)': { '--beside': '310px', '--below': '76px' },
  },
});

function noteCorner({ currentTarget: frame, target }: MouseEvent<HTMLElement>): void {
  if (frame.querySelector('button')?.contains(target as Node)) {
    const { left, bottom } = frame.getBoundingClientRect();
    frame.style.setProperty('--left', `${left}px`);
    frame.style.setProperty('--top', `${bottom}px`);
  }
}

/** The input's own way of clearing cannot be reached by keyboard, so it has a button beside it. */
export function TimeRangeFilter({ range, zone, isRequired, onChange }: Props): ReactElement {
  return (
    <Stack alignItems="center" gap={0.5}>
      <div className={onScreen} onClickCapture={noteCorner}>
        <TimeRangeInput
          showIcon
          placeholder="All time"
          timeZone={zone}
          value={range ? timeRangeOf(range) : NO_RANGE}
          onChange={(chosen) => onChange(rangeToUrl(chosen))}
        />
      </div>
      {range && !isRequired && (
        <IconButton name="times" tooltip="Show all time" onClick={() => onChange({ from: undefined, to: undefined })} />
      )}
    </Stack>
  );
}
