import { css } from '@emotion/css';
import { IconButton } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

// In a flex box, each value of a copied row would get a line of its own.
const cell = css({
  '> button': { marginLeft: 6, verticalAlign: 'middle' },
  whiteSpace: 'nowrap',
  'tr:not(:hover, :focus-within) & button': { opacity: 0 },
});

/** A cell whose value can become a filter. */
export function Filterable({
  by,
  onFilter,
  children,
}: {
  by: string;
  onFilter: () => void;
  children: ReactNode;
}): ReactElement {
  return (
    <span className={cell}>
      {children}
      <IconButton name="filter-plus" size="sm" tooltip={`Filter by this ${by}`} onClick={onFilter} />
    </span>
  );
}
