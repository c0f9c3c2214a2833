import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Button, Drawer, Stack, Text, useStyles2 } from '@grafana/ui';
import { type MouseEvent, type ReactElement, type ReactNode, useEffect, useRef, useState } from 'react';

import { useDraft } from '../../../components/drafts/useDraft';
import { type ActionState, isAwaited } from '../../../data/useAction';
import { showFirstFault, showRefusedText } from '../forms/faults';

interface Props {
  title: string;
  subtitle: string;
  children: ReactNode;
  /** Why the last action failed. It stays in view, with the buttons. */
  problem: ReactNode;
  /** Buttons that act on the form, and wait while a box holds refused text. False if nothing can be changed. */
  actions: ReactNode;
  /** Every way out but Cancel then asks first. */
  hasChanges: boolean;
  /** What saves them. The drawer stays, and takes no edits, until its answer has come or is lost. */
  action?: ActionState;
  /** Each new one leads to the first setting at fault. By default it is the action's error. */
  refusal?: Error | null;
  onClose: () => void;
}

export function FormDrawer(props: Props): ReactElement {
  const { title, subtitle, children, problem, actions, hasChanges, action, refusal = action?.error, onClose } = props;
  const styles = useStyles2(getStyles);
  const draft = useDraft(hasChanges, { action });
  const isLocked = isAwaited(action);

  const body = useRef<HTMLDivElement>(null);
  const [attempts, setAttempts] = useState(0);
  useEffect(() => showFirstFault(body.current), [attempts]);
  useEffect(() => {
    if (refusal) {
      showFirstFault(body.current);
    }
  }, [refusal]);
  const attempt = (event: MouseEvent): void => {
    if (showRefusedText(body.current)) {
      event.stopPropagation();
    } else {
      setAttempts(attempts + 1);
    }
  };

  return (
    <Drawer title={title} subtitle={subtitle} scrollableContent={false} onClose={() => draft.leave(onClose)}>
      <div className={styles.frame}>
        <div ref={body} className={styles.body}>
          <fieldset className={styles.fields} disabled={action?.isPending}>
            {children}
          </fieldset>
        </div>
        <div className={styles.footer}>
          {problem}
          <Stack alignItems="center" wrap="wrap">
            <div className={styles.actions} onClickCapture={attempt}>
              {actions}
            </div>
            <Button variant="secondary" fill="outline" disabled={isLocked} onClick={onClose}>
              {!actions ? 'Done' : action?.isPending && !isLocked ? 'Close' : 'Cancel'}
            </Button>
            {isLocked && (
              <Text role="status" color="secondary">
                Under way. It cannot be cancelled.
              </Text>
            )}
          </Stack>
        </div>
      </div>
      {draft.question}
    </Drawer>
  );
}

function getStyles({
  colors,
  spacing,
}: GrafanaTheme2): Record<'frame' | 'body' | 'fields' | 'footer' | 'actions', string> {
  const column = { display: 'flex', flexDirection: 'column', padding: spacing(2), overflowY: 'auto' } as const;
  return {
    frame: css({
      display: 'flex',
      flexDirection: 'column',
      height: `calc(100% + ${spacing(4)})`,
      margin: spacing(-2),
    }),
    body: css({ ...column, flex: 1 }),
    fields: css({ display: 'flex', flex: 'none', flexDirection: 'column', gap: spacing(3), minWidth: 0 }),
    actions: css({ display: 'contents' }),
    footer: css({
      ...column,
      flex: 'none',
      gap: spacing(1),
      maxHeight: '60%',
      borderTop: `1px solid ${colors.border.weak}`,
    }),
  };
}
