import { Stack, TextLink } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { BlockingAggregator } from '../../engine/model/api/edits';
import { counted } from '../format/numbers';
import { paths } from '../navigation/paths';

interface Props {
  solution: string;
  aggregators: ReadonlyArray<Omit<BlockingAggregator, 'cause'>>;
}

/** Links to the open sessions for which the engine refused a change. */
export function BlockingSessions({ solution, aggregators }: Props): ReactElement {
  return (
    <Stack direction="column" gap={0.5}>
      {aggregators.map(({ sessions, ...aggregator }) => {
        const path = paths.solution(solution, 'inspect', aggregator);
        return (
          <TextLink key={path} href={path}>
            {`${counted(sessions, 'open session')} in ${aggregator.stream} / ${aggregator.function}`}
          </TextLink>
        );
      })}
    </Stack>
  );
}
