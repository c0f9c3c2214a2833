import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Stack, Text, useStyles2 } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

interface Props {
  title: string;
  menu?: ReactNode;
  children: ReactNode;
}

export function PanelBox({ title, menu, children }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  return (
    <section className={styles.box} aria-label={title}>
      <Stack justifyContent="space-between" alignItems="center">
        <Text element="h2" variant="h6">
          {title}
        </Text>
        {menu}
      </Stack>
      <div className={styles.content} tabIndex={0}>
        {children}
      </div>
    </section>
  );
}

const getStyles = (theme: GrafanaTheme2): Record<'box' | 'content', string> => ({
  box: css({
    display: 'flex',
    flexDirection: 'column',
    gap: theme.spacing(1),
    height: '100%',
    minWidth: 0,
    padding: theme.spacing(1, 1.5),
    border: `1px solid ${theme.colors.border.weak}`,
    borderRadius: theme.shape.radius.default,
  }),
  content: css({ overflow: 'auto' }),
});
