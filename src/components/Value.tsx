import { css } from '@emotion/css';
import { Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import { isNumber } from '../data/json';
import { valueText } from '../format/values';

const MAX_SHOWN_LENGTH = 500;

const whole = css({ whiteSpace: 'nowrap', fontVariantNumeric: 'tabular-nums' });
const clipped = css({
  display: 'inline-block',
  overflow: 'hidden',
  textOverflow: 'ellipsis',
  verticalAlign: 'bottom',
  whiteSpace: 'nowrap',
});

/** A value as it is, on one line; `FieldValue` formats quantities. Long text is cut at `width` pixels; a number never is. */
export function Value({ value, width = 240 }: { value: unknown; width?: number }): ReactElement {
  if (value === null || value === undefined || value === '') {
    return (
      <Text color="secondary" italic>
        {value === '' ? 'empty' : 'null'}
      </Text>
    );
  }
  if (isNumber(value)) {
    return <span className={whole}>{valueText(value)}</span>;
  }
  const text = valueText(value).slice(0, MAX_SHOWN_LENGTH);
  return (
    <span className={clipped} style={{ maxWidth: width }} title={text}>
      {text}
    </span>
  );
}
