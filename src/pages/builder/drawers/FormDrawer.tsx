import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Button, Drawer, Stack, useStyles2 } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import { useDraft } from '../../../components/drafts/useDraft';

interface Props {
  title: string;
  subtitle: string;
  children: ReactNode;
  /** Why the last action failed. It stays in view, with the buttons. */
  problem: ReactNode;
  /** False if nothing can be changed. */
  actions: ReactNode;
  /** Every way out but Cancel then asks first. */
  hasChanges: boolean;
  onClose: () => void;
}

export function FormDrawer({ title, subtitle, children, problem, actions, hasChanges, onClose }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  const draft = useDraft(hasChanges);

  return (
    <Drawer title={title} subtitle={subtitle} scrollableContent={false} onClose={() => draft.leave(onClose)}>
      <div className={styles.frame}>
        <div className={styles.body}>{children}</div>
        <div className={styles.footer}>
          {problem}
          <Stack alignItems="center" wrap="wrap">
            {actions}
            <Button variant="secondary" fill="outline" onClick={onClose}>
              {actions ? 'Cancel' : 'Done'}
            </Button>
          </Stack>
        </div>
      </div>
      {draft.question}
    </Drawer>
  );
}

function getStyles({ colors, spacing }: GrafanaTheme2): Record<'frame' | 'body' | 'footer', string> {
  const column = { display: 'flex', flexDirection: 'column', padding: spacing(2), overflowY: 'auto' } as const;
  return {
    frame: css({
      display: 'flex',
      flexDirection: 'column',
      height: `calc(100% + ${spacing(4)})`,
      margin: spacing(-2),
    }),
    body: css({ ...column, flex: 1, gap: spacing(3), '> *': { flex: 'none' } }),
    footer: css({
      ...column,
      flex: 'none',
      gap: spacing(1),
      maxHeight: '60%',
      borderTop: `1px solid ${colors.border.weak}`,
    }),
  };
}
