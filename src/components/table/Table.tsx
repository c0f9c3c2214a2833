import { css, cx } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Icon, useStyles2 } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import { type Sortable, parseSort } from './sorting';

export interface Column<Row> extends Sortable<Row> {
  header: ReactNode;
  cell: (row: Row) => ReactNode;
  align?: 'right';
  /** No wider than its content. */
  narrow?: boolean;
  unbroken?: boolean;
  /** It stays in view while a wide table scrolls. For the last column. */
  sticky?: boolean;
}

interface Props<Row> {
  label: string;
  columns: ReadonlyArray<Column<Row>>;
  rows: readonly Row[];
  rowId: (row: Row, index: number) => string | number;
  sort?: string;
  onSort?: (sort: string) => void;
}

/**
 * Looks like InteractiveTable, which keeps its order to itself and mounts its cells anew when its columns change.
 * Here the order belongs to the URL, and a refresh must not close a row's menu.
 */
export function Table<Row>({ label, columns, rows, rowId, sort = '', onSort }: Props<Row>): ReactElement {
  const styles = useStyles2(getStyles);
  const sorted = parseSort(sort);
  const classOf = ({ align, narrow, unbroken, sticky }: Column<Row>): string =>
    cx(
      align === 'right' && styles.right,
      narrow && styles.narrow,
      unbroken && styles.unbroken,
      sticky && styles.sticky
    );

  const heading = (column: Column<Row>): ReactElement => {
    const isSorted = sorted.id === column.id;
    const direction = sorted.descending ? 'descending' : 'ascending';
    const nextSort = isSorted && !sorted.descending ? `-${column.id}` : column.id;
    return (
      <th key={column.id} scope="col" className={classOf(column)} aria-sort={isSorted ? direction : undefined}>
        {column.sortBy && onSort ? (
          <button type="button" className={styles.sort} onClick={() => onSort(nextSort)}>
            {column.header}
            {isSorted && <Icon name={sorted.descending ? 'arrow-down' : 'arrow-up'} aria-hidden />}
          </button>
        ) : (
          column.header
        )}
      </th>
    );
  };

  return (
    <div className={styles.scroller} role="group" aria-label={label} tabIndex={0}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>{columns.map(heading)}</tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowId(row, index)}>
              {columns.map((column) => (
                <td key={column.id} className={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

type ClassName = 'scroller' | 'table' | 'sort' | 'right' | 'narrow' | 'unbroken' | 'sticky';

function getStyles({ breakpoints, colors, spacing, shape, typography }: GrafanaTheme2): Record<ClassName, string> {
  const rule = `1px solid ${colors.border.weak}`;
  return {
    scroller: css({
      position: 'relative',
      overflowX: 'auto',
      // However wide the table is, it must not widen the page.
      contain: 'inline-size',
      border: rule,
      borderRadius: shape.radius.default,
    }),
    table: css({
      width: '100%',
      'th, td': { height: spacing(5), padding: spacing(0.75, 1), background: colors.background.primary },
      'th:first-of-type, td:first-of-type': { paddingLeft: spacing(1.5) },
      th: {
        background: colors.background.secondary,
        fontWeight: typography.fontWeightMedium,
        textAlign: 'left',
        [breakpoints.up('lg')]: { whiteSpace: 'nowrap' },
      },
      'td > button': { verticalAlign: 'middle' },
      'tbody tr': { borderTop: rule },
      'tbody tr:hover td': { background: colors.emphasize(colors.background.primary, 0.03) },
    }),
    sort: css({
      display: 'inline-flex',
      alignItems: 'center',
      gap: spacing(0.25),
      padding: 0,
      border: 0,
      background: 'none',
      font: 'inherit',
      textAlign: 'inherit',
      '&:hover': { textDecoration: 'underline' },
    }),
    right: css({ '&&': { textAlign: 'right', paddingRight: spacing(1.5) }, fontVariantNumeric: 'tabular-nums' }),
    narrow: css({ width: 0, whiteSpace: 'nowrap' }),
    unbroken: css({ whiteSpace: 'nowrap' }),
    // Without its edge, a number that is partly scrolled under it would read as a smaller one.
    sticky: css({ position: 'sticky', right: 0, boxShadow: `inset 1px 0 ${colors.border.weak}` }),
  };
}
