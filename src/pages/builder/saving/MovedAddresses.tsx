import { Alert } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Rename } from '../../../../engine/model/api/edits';
import { solutionPath } from '../../../data/scope';
import { useSolution } from '../../../data/solutions';
import { readSource } from '../definition/document';
import { findPart, STREAMS } from '../definition/edits';

/** Warns that the senders of renamed streams need a new URL. A branch has no senders. */
export function MovedAddresses({ solution, streams }: { solution: string; streams: Rename[] }): ReactElement | null {
  const source = readSource(useSolution(solution).data?.yaml ?? '') ?? {};
  const moved = streams.filter(({ from }) => findPart(source, { list: STREAMS, name: from })?.from === undefined);
  return moved.length === 0 ? null : (
    <div style={{ overflowWrap: 'anywhere' }}>
      <Alert severity="warning" title="The senders' URL changes" bottomSpacing={0}>
        {moved.map(({ from, to }) => (
          <div key={from}>
            From <code>{solutionPath(solution, 'streams', from)}/…</code> to{' '}
            <code>{solutionPath(solution, 'streams', to)}/…</code>
          </div>
        ))}
        Until you change them, senders get 404, and most drop those events.
      </Alert>
    </div>
  );
}
