import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { useStyles2 } from '@grafana/ui';
import { structuredPatch } from 'diff';
import type { ReactElement } from 'react';

interface Props {
  label: string;
  before: string;
  after: string;
}

/** The difference between two definitions, line by line. */
export function ChangeView({ label, before, after }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  const { hunks } = structuredPatch('', '', before, after, '', '', { context: 2 });
  const lines = hunks.flatMap((hunk, index) => [
    ...(index > 0 ? ['…'] : []),
    ...hunk.lines.filter((line) => !line.startsWith('\\')),
  ]);
  return (
    <pre className={styles.lines} role="group" aria-label={label} tabIndex={0}>
      {lines.map((line, index) => (
        <div key={index} className={{ '+': styles.added, '-': styles.removed }[line.charAt(0)]}>
          {line}
        </div>
      ))}
    </pre>
  );
}

function getStyles({ colors }: GrafanaTheme2): Record<'lines' | 'added' | 'removed', string> {
  return {
    lines: css({ width: '100%', maxHeight: '30vh', margin: 0, overflow: 'auto', whiteSpace: 'pre-wrap' }),
    added: css({ background: colors.success.transparent }),
    removed: css({ background: colors.error.transparent }),
  };
}
