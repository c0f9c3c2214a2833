import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Alert, Button, Stack, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import { ignoreRepeatedClicks } from '../../../components/ignoreRepeatedClicks';
import { counted } from '../../../format/numbers';

import type { MarkedConflict } from './merge';

interface Props {
  text: string;
  conflicts: readonly MarkedConflict[];
  onChange: (text: string) => void;
}

/** Offers both sides of the first conflict that is marked in a draft. */
export function ConflictChoices({ text, conflicts, onChange }: Props): ReactElement | null {
  const styles = useStyles2(getStyles);
  const [first] = conflicts;
  if (!first) {
    return null;
  }
  const { start, end, line, mine, theirs } = first;
  const keep = (lines: string): void => {
    // The next conflict's buttons come up in the same place.
    ignoreRepeatedClicks();
    onChange(text.slice(0, start) + lines + text.slice(end));
  };
  return (
    <div>
      <Alert severity="warning" title={`${counted(conflicts.length, 'conflict')} to settle`} bottomSpacing={0}>
        <Stack direction="column">
          <div>You both changed what is at line {line}. Choose what stays, or edit it below and remove the marks.</div>
          <div className={styles.sides}>
            {Object.entries({ Yours: mine, Theirs: theirs }).map(([label, lines]) => (
              <div key={label}>
                {label}
                <pre className={styles.lines} role="group" aria-label={label} tabIndex={0}>
                  {lines || <i>Removed</i>}
                </pre>
              </div>
            ))}
          </div>
          <Stack wrap="wrap">
            {Object.entries({ yours: mine, theirs, both: theirs + mine }).map(([whose, lines]) => (
              <Button key={whose} size="sm" variant="secondary" onClick={() => keep(lines)}>
                Keep {whose}
              </Button>
            ))}
          </Stack>
        </Stack>
      </Alert>
    </div>
  );
}

function getStyles({ spacing }: GrafanaTheme2): Record<'sides' | 'lines', string> {
  return {
    sides: css({ display: 'grid', gridTemplateColumns: 'repeat(auto-fit, minmax(220px, 1fr))', gap: spacing(1) }),
    lines: css({ maxHeight: '25vh', margin: 0, overflow: 'auto', whiteSpace: 'pre-wrap' }),
  };
}
