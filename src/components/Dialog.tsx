import { css } from '@emotion/css';
import { Button, Modal, Stack, Text } from '@grafana/ui';
import { type KeyboardEvent, type ReactElement, type ReactNode, type SyntheticEvent, useLayoutEffect } from 'react';

import { type ActionState, isAwaited } from '../data/useAction';

import { ActionButton } from './ActionButton';
import { useDraft } from './drafts/useDraft';
import { ignoreRepeatedClicks } from './ignoreRepeatedClicks';
import { useTypedInto } from './inputs/useTypedInto';
import { useIsPressing } from './useIsPressing';

interface Props {
  title: string;
  children: ReactNode;
  /** The label of the button that carries it out. */
  confirm: string;
  /** What that button starts. The dialog shows that it is under way, and stays until its answer has come or is lost. */
  action?: ActionState;
  destructive?: boolean;
  disabled?: boolean;
  /** False if there is nothing left to cancel. */
  cancellable?: boolean;
  /** For one that holds a table. */
  wide?: boolean;
  onConfirm: () => void;
  onDismiss: () => void;
}

const narrowFrame = css({ width: 560, overflowWrap: 'anywhere' });
const wideFrame = css({ width: 'min(900px, 95%)', overflowWrap: 'anywhere' });
// The row of buttons would cover the focus ring of the last field.
const fields = css({ minWidth: 0, paddingBottom: 4 });
const status = css({ alignSelf: 'center', marginRight: 'auto' });

/** A held Enter must not confirm the step that it led to. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  if (event.repeat && event.key === 'Enter' && !(event.target instanceof HTMLTextAreaElement)) {
    event.preventDefault();
  }
}

/**
 * A question with a button that carries it out, and Cancel. A click beside it does nothing, since most are slips. Once
 * something is typed into it, every other way out asks first.
 */
export function Dialog(props: Props): ReactElement {
  const { title, children, confirm, action, destructive, disabled, cancellable = true, wide } = props;
  const isLocked = isAwaited(action);
  const typed = useTypedInto();
  const draft = useDraft(cancellable && typed.hasChanges, { action });
  const isPressing = useIsPressing();
  useLayoutEffect(ignoreRepeatedClicks, []);

  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    props.onConfirm();
  };
  const dismiss = (): void => {
    if (!isLocked) {
      ignoreRepeatedClicks();
      props.onDismiss();
    }
  };
  return (
    <Modal
      isOpen
      title={title}
      className={wide ? wideFrame : narrowFrame}
      closeOnBackdropClick={false}
      // Grafana 12.4 dismisses on a press outside even so.
      onDismiss={() => isPressing() || draft.leave(dismiss)}
    >
      <form {...typed.watch} onSubmit={submit} onKeyDown={ignoreHeldEnter}>
        <fieldset className={fields} disabled={isLocked}>
          <Stack direction="column" gap={2}>
            {children}
          </Stack>
        </fieldset>
        <Modal.ButtonRow>
          {isLocked && (
            <span role="status" className={status}>
              <Text color="secondary">Under way. It cannot be cancelled.</Text>
            </span>
          )}
          {cancellable && (
            <Button type="button" variant="secondary" fill="outline" disabled={isLocked} onClick={dismiss}>
              {action?.isPending && !isLocked ? 'Close' : 'Cancel'}
            </Button>
          )}
          <ActionButton
            type="submit"
            action={action}
            variant={destructive ? 'destructive' : 'primary'}
            disabled={disabled}
          >
            {confirm}
          </ActionButton>
        </Modal.ButtonRow>
      </form>
      {draft.question}
    </Modal>
  );
}
