import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Button, Stack, Text, useStyles2 } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { EditPlan } from '../../../../engine/model/api/edits';
import { ActionButton } from '../../../components/ActionButton';
import type { Saving } from '../../../data/edits';

import { confirmationOf, PlanView } from './PlanView';

const TITLE = 'What saving does';

/** The plan takes the focus, and not its button, so that a second Enter agrees to nothing. */
const takeFocus = (element: HTMLElement | null): void => element?.focus();

function labelOf(plan: EditPlan): string {
  const label = confirmationOf(plan, 'save');
  if (label !== 'Save') {
    return label;
  }
  return plan.renames.length > 0 ? 'Rename and save' : 'Save all the same';
}

/** The plan of a save that waits for the user's word, beside the form or text that it came from. */
export function PlanReview({ solution, saving }: { solution: string; saving: Saving }): ReactElement | null {
  const styles = useStyles2(getStyles);
  const { plan, isPending, confirm, reset } = saving;
  if (!plan) {
    return null;
  }
  return (
    <section aria-label={TITLE} className={styles.frame}>
      <Text element="h3" variant="h5">
        {TITLE}
      </Text>
      <div ref={takeFocus} tabIndex={0} role="group" aria-label="Plan" className={styles.plan}>
        <PlanView solution={solution} plan={plan} />
      </div>
      <Stack wrap="wrap">
        <ActionButton action={saving} variant={plan.loses.length > 0 ? 'destructive' : 'primary'} onClick={confirm}>
          {labelOf(plan)}
        </ActionButton>
        <Button variant="secondary" disabled={isPending} onClick={reset}>
          Keep editing
        </Button>
      </Stack>
    </section>
  );
}

function getStyles({ colors, spacing, shape }: GrafanaTheme2): Record<'frame' | 'plan', string> {
  return {
    frame: css({
      display: 'flex',
      flexDirection: 'column',
      gap: spacing(1.5),
      minHeight: 0,
      padding: spacing(2),
      border: `1px solid ${colors.warning.border}`,
      borderRadius: shape.radius.default,
    }),
    plan: css({ maxHeight: '50vh', overflowY: 'auto' }),
  };
}
