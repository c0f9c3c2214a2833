import type { ReactElement } from 'react';

import { Empty } from '../../components/Empty';
import type { ResultFilter } from '../../data/results';

export function NoResults({ filter, hasSessions }: { filter: ResultFilter; hasSessions: boolean }): ReactElement {
  return (
    <Empty title={filter.range || filter.group || filter.search ? 'No result matches' : 'No results yet'}>
      {hasSessions
        ? 'A session gives its result when it times out or is flushed.'
        : 'Events that pass the stream appear here.'}
    </Empty>
  );
}
