import { Button, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Paging } from '../../data/paging';
import { formatCount } from '../../format/numbers';

export function Pager({ paging, total }: { paging: Paging; total?: number }): ReactElement | null {
  const { offset, count, previous, next } = paging;
  if (count === 0 && !previous && !next) {
    return null;
  }
  const range =
    count === 0 ? (next ? 'None so far' : 'No more') : `${formatCount(offset + 1)}–${formatCount(offset + count)}`;
  return (
    <Stack justifyContent="flex-end" alignItems="center">
      <Text color="secondary" role="status">
        {total === undefined ? range : `${range} of ${formatCount(total)}`}
      </Text>
      <Button
        size="sm"
        variant="secondary"
        icon="angle-left"
        aria-label="Previous page"
        disabled={!previous}
        onClick={previous}
      />
      <Button size="sm" variant="secondary" icon="angle-right" aria-label="Next page" disabled={!next} onClick={next} />
    </Stack>
  );
}
