import { css } from '@emotion/css';
import { Stack, Text, TextLink } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { Activity } from '../../../engine/model/api/activity';
import { formatCount } from '../../format/numbers';
import { paths } from '../../navigation/paths';
import { aggregatorName, refOf } from '../sessions/aggregators';

import { describeFilters, describeMending, describeSessions } from './describe';

const wrapping = css({ overflowWrap: 'anywhere', whiteSpace: 'normal' });

/** The sessions or the event that an entry is about. */
export function Touched({ solution, activity }: { solution: string; activity: Activity }): ReactElement {
  const { aggregators, mended } = activity;
  return (
    <Stack direction="column" alignItems="flex-start" gap={0.5}>
      {aggregators.map((one) => (
        <div key={aggregatorName(one)}>
          <TextLink inline={false} href={paths.solution(solution, 'inspect', refOf(one))}>
            {aggregators.length > 1 ? `${aggregatorName(one)} (${formatCount(one.sessions)})` : aggregatorName(one)}
          </TextLink>
          <Lines lines={[describeFilters(one) ?? [], describeSessions(one)].flat()} />
        </div>
      ))}
      {mended && <Lines lines={describeMending(mended)} />}
    </Stack>
  );
}

function Lines({ lines }: { lines: string[] }): ReactElement {
  return (
    <div className={wrapping}>
      {lines.map((line, index) => (
        <Text key={index} element="p" variant="bodySmall" color="secondary">
          {line}
        </Text>
      ))}
    </div>
  );
}
