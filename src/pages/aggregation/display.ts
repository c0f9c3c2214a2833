import { store } from '@grafana/data';
import { useState } from 'react';

import { APP_ID } from '../../constants';

export const COLUMN_TITLES = {
  stream: 'Stream name',
  function: 'Function name',
  sessions: 'Sessions',
  trend: 'Last hour',
  oldest: 'Oldest session',
  healthy: 'Healthy age',
  newest: 'Most recent session',
  actions: 'Actions',
} as const;

export type ColumnId = keyof typeof COLUMN_TITLES;

const STORAGE_KEY = `${APP_ID}.aggregation.hidden`;

/** The parts that are switched off, remembered by the browser. */
export function useHiddenParts(): [readonly string[], (hidden: readonly string[]) => void] {
  const [hidden, setHidden] = useState<readonly string[]>(() =>
    String(store.get(STORAGE_KEY) ?? '')
      .split(',')
      .filter(Boolean)
  );
  const remember = (parts: readonly string[]): void => {
    store.set(STORAGE_KEY, parts.join(','));
    setHidden(parts);
  };
  return [hidden, remember];
}
