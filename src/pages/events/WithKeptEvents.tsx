import { LinkButton } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import type { KeptSummary } from '../../../engine/model/api/kept-events';
import { Loaded } from '../../components/Loaded';
import { Notice } from '../../components/Notice';
import { useKeptSummary } from '../../data/kept-events';
import { useSolution } from '../../data/solutions';
import { useHasRole } from '../../data/status';
import { counted } from '../../format/numbers';
import { formatTime } from '../../format/times';
import { href, paths } from '../../navigation/paths';

interface Props {
  solution: string;
  stream: string;
  children: (summary: KeptSummary) => ReactNode;
}

/** For a view that needs a stream's kept events. Where there are none, it says how to keep them. */
export function WithKeptEvents({ solution, stream, children }: Props): ReactElement {
  const query = useKeptSummary(solution, stream);
  const isProvisioned = useSolution(solution).data?.provisioned;
  const canDefine = useHasRole('Editor') && !isProvisioned;
  const settings = canDefine && (
    <LinkButton size="sm" variant="secondary" href={href(paths.solution(solution, 'streams', { keep: stream }))}>
      Keep events
    </LinkButton>
  );
  return (
    <Loaded query={query} what="what is kept">
      {(summary) =>
        summary ? (
          children(summary)
        ) : (
          <Notice severity="info" title="This stream keeps no events" actions={settings}>
            <div>
              So they cannot be listed, retracted or recomputed. To keep those that come from now on, set{' '}
              <code>keepEvents: 400d</code> on the stream that they are sent to{isProvisioned && ', in its file'}.
            </div>
          </Notice>
        )
      }
    </Loaded>
  );
}

/** Such as "usage keeps events for 400d: 12 events, from … to … (UTC)." */
export function keptText(summary: KeptSummary, zone: string): string {
  const { stream, keepEvents, events, oldest, newest, completeFrom } = summary;
  const span = oldest && newest ? `, from ${formatTime(oldest, zone)} to ${formatTime(newest, zone)} (${zone})` : '';
  const gap = completeFrom ? ` Some from before ${formatTime(completeFrom, zone)} are not kept.` : '';
  return `Events of ${stream} are kept for ${keepEvents}: now ${counted(events, 'event')}${span}.${gap}`;
}
