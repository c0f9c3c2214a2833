import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { TextLink, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Account } from '../../../../engine/model/api/solutions';
import { formatCount } from '../../../format/numbers';

type Fate = Exclude<keyof Account, 'in'>;

const FATES: Record<Fate, string> = {
  passed: 'passed on',
  filtered: 'filtered',
  duplicate: 'duplicate',
  open: 'open',
  released: 'released',
  replaced: 'replaced',
  deleted: 'deleted',
  rejected: 'rejected',
};

type Counts = Pick<Account, 'in'> & Partial<Account>;

/** Every count that is not zero is among them, so they add up. */
function termsOf(account: Counts, always: readonly Fate[]): Array<{ fate: Fate; count: number }> {
  return (Object.keys(FATES) as Fate[])
    .map((fate) => ({ fate, count: account[fate] ?? 0 }))
    .filter(({ fate, count }) => count > 0 || always.includes(fate));
}

/** Such as "10 in = 7 passed on + 3 filtered". */
export function accountText(account: Counts): string {
  const terms = termsOf(account, []).map(({ fate, count }) => `${formatCount(count)} ${FATES[fate]}`);
  return [`${formatCount(account.in)} in`, terms.join(' + ')].filter(Boolean).join(' = ');
}

interface Props {
  account: Counts;
  /** Shown even at zero. */
  fates: readonly Fate[];
  /** Where the events of a fate can be seen. */
  links: Partial<Record<Fate, string>>;
  /** The events that the passed ones were split into. */
  items?: number | undefined;
}

/** What came in, as the sum of what became of it. */
export function Ledger({ account, fates, links, items }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  return (
    <ul className={styles.ledger} aria-label="Events">
      <li className={styles.total}>
        <span /> <span>{formatCount(account.in)}</span> <span>in</span>
      </li>
      {termsOf(account, fates).map(({ fate, count }, index) => {
        const link = count > 0 && links[fate];
        return (
          <li
            key={fate}
            className={cx(count === 0 && styles.zero, count > 0 && fate === 'rejected' && styles.rejected)}
          >
            <span>{index === 0 ? '=' : '+'}</span> <span>{formatCount(count)}</span>{' '}
            <span>{link ? <TextLink href={link}>{FATES[fate]}</TextLink> : FATES[fate]}</span>
          </li>
        );
      })}
      {items !== undefined && (
        <li className={styles.items}>
          <span /> <span>{formatCount(items)}</span> <span>{items === 1 ? 'item' : 'items'} out</span>
        </li>
      )}
    </ul>
  );
}

function getStyles({
  colors,
  spacing,
  typography,
}: GrafanaTheme2): Record<'ledger' | 'total' | 'items' | 'zero' | 'rejected', string> {
  return {
    ledger: css({
      display: 'grid',
      gridTemplateColumns: 'auto max-content 1fr',
      columnGap: spacing(1),
      margin: 0,
      whiteSpace: 'nowrap',
      fontVariantNumeric: 'tabular-nums',
      li: { display: 'grid', gridColumn: '1 / -1', gridTemplateColumns: 'subgrid' },
      'li > :nth-of-type(1)': { color: colors.text.secondary },
      'li > :nth-of-type(2)': { minWidth: '3ch', textAlign: 'right' },
    }),
    total: css({
      marginBottom: spacing(0.5),
      paddingBottom: spacing(0.5),
      borderBottom: `1px solid ${colors.border.medium}`,
      fontWeight: typography.fontWeightMedium,
    }),
    items: css({ marginTop: spacing(0.5), paddingTop: spacing(0.5), borderTop: `1px solid ${colors.border.medium}` }),
    zero: css({ color: colors.text.secondary }),
    rejected: css({ color: colors.error.text }),
  };
}
