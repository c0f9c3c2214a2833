import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { ClipboardButton, useStyles2 } from '@grafana/ui';
import type { LosslessNumber } from 'lossless-json';
import { Fragment, type ReactElement, useState } from 'react';

import { quantityText, splitThousands } from '../format/quantities';

/**
 * A number for people. Separators and rounding are only drawn, by the style sheet: the page's text is the exact
 * number, so that is what a selection copies, whatever the language of the spreadsheet.
 */
export function Quantity({ value }: { value: number | LosslessNumber }): ReactElement {
  const styles = useStyles2(getStyles);
  const [isOpen, setIsOpen] = useState(false);
  const { exact, rounded } = quantityText(String(value));
  const digits = splitThousands(exact).map((group, index) => (
    <Fragment key={index}>
      {index > 0 && <span data-drawn="," />}
      {group}
    </Fragment>
  ));
  if (rounded === undefined) {
    return <span className={cx(styles.number, styles.whole)}>{digits}</span>;
  }
  return (
    <span className={styles.number}>
      <button
        type="button"
        className={styles.toggle}
        title={isOpen ? 'Show it rounded' : exact}
        aria-label={isOpen ? exact : `${rounded}, rounded`}
        aria-expanded={isOpen}
        data-drawn={isOpen ? undefined : rounded}
        onClick={() => setIsOpen(!isOpen)}
      >
        {isOpen ? digits : <span className={styles.unseen}>{exact}</span>}
      </button>
      {isOpen && (
        <ClipboardButton size="sm" fill="text" icon="copy" aria-label="Copy the number" getText={() => exact} />
      )}
    </span>
  );
}

function getStyles({ colors }: GrafanaTheme2): Record<'number' | 'whole' | 'toggle' | 'unseen', string> {
  return {
    number: css({
      whiteSpace: 'nowrap',
      fontVariantNumeric: 'tabular-nums',
      'button + button': { marginLeft: 6 },
      '[data-drawn]::before': { content: 'attr(data-drawn)' },
    }),
    // A double click must not select one group of digits.
    whole: css({ userSelect: 'all' }),
    toggle: css({
      padding: 0,
      border: 0,
      background: 'none',
      color: 'inherit',
      font: 'inherit',
      userSelect: 'text',
      textDecoration: `underline dotted ${colors.text.secondary}`,
      textUnderlineOffset: 3,
    }),
    // With no width at all, a browser would leave it out of a copy.
    unseen: css({
      display: 'inline-block',
      width: 1,
      marginRight: -1,
      opacity: 0,
      overflow: 'hidden',
      verticalAlign: 'bottom',
    }),
  };
}
