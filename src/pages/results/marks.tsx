import { Badge, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { ReleaseReason, Result, ResultMeta } from '../../../engine/model/api/results';

const REASONS: Record<ReleaseReason, string> = {
  timeout: 'Timeout',
  count: 'Count',
  condition: 'Condition',
  batchEnd: 'End of batch',
  script: 'Script',
  operator: 'Flush',
  end: 'End of input',
  revision: 'Revised input',
  retraction: 'Retraction',
  recomputation: 'Recomputation',
};

const CORRECTED: Partial<Record<ReleaseReason, string>> = {
  revision: 'A result or a reading that it rests on was revised',
  retraction: 'Events were retracted or restored',
  recomputation: 'It was recomputed',
};

export const PARTIAL =
  'It may lack the events of an earlier result of this group and period, which it does not replace. A recomputation makes it whole.';

export const FILLED =
  'Its group was silent in this period. It counts like any other result, and a level that held is in it.';

/** Without an aggregator, `meta` is absent, or a field of the events like any other. */
export function metaOf({ meta }: Result): ResultMeta | undefined {
  return typeof meta?.start === 'string' && Object.hasOwn(REASONS, meta.reason) ? meta : undefined;
}

export function isFilled({ count, withdrawn }: ResultMeta): boolean {
  return count === 0 && !withdrawn;
}

export function releasedBy({ reason }: ResultMeta): string {
  return REASONS[reason];
}

/** Why this revision came about. */
export function causeOf(meta: ResultMeta): string {
  const { reason, revision, late } = meta;
  const first = isFilled(meta) ? 'Filled' : 'First release';
  const events = revision === 1 ? first : late ? 'Late events' : 'More events';
  return CORRECTED[reason] ?? `${events} (${REASONS[reason].toLowerCase()})`;
}

export function Marks({ meta }: { meta: ResultMeta }): ReactElement {
  const { revision, withdrawn, partial, late, parts } = meta;
  return (
    <Stack alignItems="center" gap={0.5}>
      {withdrawn && <Badge color="red" text="Withdrawn" />}
      {isFilled(meta) && <Badge color="darkgrey" text="Filled" tooltip={FILLED} />}
      {revision > 1 && !withdrawn && <Badge color="blue" text={`Revision ${revision}`} />}
      {partial && <Badge color="red" icon="exclamation-triangle" text="Partial" tooltip={PARTIAL} />}
      {late && revision === 1 && <Badge color="darkgrey" text="Late" />}
      {parts !== undefined && <Badge color="blue" text={`${parts} parts`} />}
    </Stack>
  );
}
