import { Button, type ButtonProps } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { ActionState } from '../data/useAction';

import { ignoreRepeatedClicks } from './ignoreRepeatedClicks';

type Props = ButtonProps & { action: Pick<ActionState, 'isPending'> | undefined };

/** The button of an action. It shows that the action is under way, and takes one click of a double click. */
export function ActionButton({ action, icon, disabled, onClick, ...rest }: Props): ReactElement {
  const isPending = action?.isPending ?? false;
  return (
    <Button
      {...rest}
      icon={isPending ? 'spinner' : icon}
      aria-busy={isPending}
      disabled={disabled || isPending}
      onClick={(event) => {
        ignoreRepeatedClicks();
        onClick?.(event);
      }}
    />
  );
}
