import { Alert, Stack } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { EventError } from '../../../../engine/model/api/events';
import { formatCount } from '../../../format/numbers';

const SHOWN_REASONS = 3;

interface Props {
  errors: readonly EventError[];
  warnings: readonly string[];
}

/** The first few reasons for which events were rejected, each once, and the reader's warnings. */
export function Rejections({ errors, warnings }: Props): ReactElement | null {
  const firsts = errors.filter(
    (error) => errors.find(({ reason, stream }) => reason === error.reason && stream === error.stream) === error
  );
  const lines = firsts.slice(0, SHOWN_REASONS).map(({ line, index, item, stream, function: by, reason }) => {
    const place = line === undefined ? `Event ${formatCount(index + 1)}` : `Line ${formatCount(line)}`;
    const where = [by, stream && `the branch ${stream}`].filter(Boolean).join(' of ');
    return `${place}${item ? `, item ${item}` : ''}${where && `, in ${where}`}: ${reason}`;
  });
  if (lines.length + warnings.length === 0) {
    return null;
  }
  return (
    <div style={{ overflowWrap: 'anywhere' }}>
      <Alert severity="warning" title={lines.length > 0 ? 'Why events were rejected' : 'Take a look'} bottomSpacing={0}>
        <Stack direction="column" gap={0.5}>
          {[...lines, ...warnings].map((text) => (
            <div key={text}>{text}</div>
          ))}
        </Stack>
      </Alert>
    </div>
  );
}
