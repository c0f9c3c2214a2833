import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Badge, Box, Stack, Text, TextLink, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import { ActionButton } from '../../components/ActionButton';
import { ErrorAlert } from '../../components/ErrorAlert';
import type { ActionState } from '../../data/useAction';

interface Item {
  title: string;
  /** Set once it exists. */
  href?: string | undefined;
  /** Why one that exists may not do its job. */
  note?: string | false | undefined;
}

interface Props {
  title: string;
  description: string;
  items: Item[];
  button: string;
  /** Undefined while an earlier step is needed. */
  onClick: (() => void) | undefined;
  action: ActionState;
  failure: string;
}

const DONE = { color: 'green', icon: 'check', text: 'Done' } as const;
const NEEDS_A_LOOK = { color: 'orange', icon: 'exclamation-triangle', text: 'Needs a look' } as const;

/** Things that Grafana should have, and a button that makes those that are missing. */
export function SetupStep({ title, description, items, button, onClick, action, failure }: Props): ReactElement {
  const styles = useStyles2(getStyles);
  const isDone = items.every(({ href }) => href !== undefined);
  return (
    <div role="group" aria-label={title}>
      <Box
        padding={2}
        borderColor="weak"
        borderStyle="solid"
        borderRadius="default"
        display="flex"
        direction="column"
        gap={1}
      >
        <Stack justifyContent="space-between" alignItems="center" wrap="wrap">
          <Text element="h3" variant="h5">
            {title}
          </Text>
          {isDone && !action.isPending ? (
            <Badge {...(items.some(({ note }) => note) ? NEEDS_A_LOOK : DONE)} />
          ) : (
            <ActionButton action={action} disabled={!onClick} onClick={onClick}>
              {button}
            </ActionButton>
          )}
        </Stack>
        <Text color="secondary">{description}</Text>
        <ul className={styles.list}>
          {items.map(({ title, href, note = href === undefined && 'missing' }, index) => (
            <li key={index}>
              {href === undefined ? title : <TextLink href={href}>{title}</TextLink>}
              {note && <Text color="secondary"> ({note})</Text>}
            </li>
          ))}
        </ul>
        <ErrorAlert title={failure} error={isDone ? null : action.error} />
      </Box>
    </div>
  );
}

function getStyles({ spacing }: GrafanaTheme2): { list: string } {
  return {
    list: css({ display: 'flex', flexWrap: 'wrap', gap: spacing(0.5, 3), listStyle: 'none', overflowWrap: 'anywhere' }),
  };
}
