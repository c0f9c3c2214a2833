import { css } from '@emotion/css';
import { Button, Modal, Stack } from '@grafana/ui';
import type { MouseEvent, ReactElement, ReactNode, SyntheticEvent } from 'react';

interface Props {
  title: string;
  children: ReactNode;
  /** The label of the button that carries it out. */
  confirm: string;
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

/** The second click of a double click must not confirm the step that the first one led to. */
function ignoreRepeat(event: MouseEvent): void {
  if (event.detail > 1) {
    event.preventDefault();
  }
}

/** A question with a button that carries it out, and Cancel. */
export function Dialog({
  title,
  children,
  confirm,
  destructive,
  disabled,
  cancellable = true,
  wide,
  onConfirm,
  onDismiss,
}: Props): ReactElement {
  const submit = (event: SyntheticEvent): void => {
    event.preventDefault();
    onConfirm();
  };
  return (
    <Modal isOpen title={title} className={wide ? wideFrame : narrowFrame} onDismiss={onDismiss}>
      <form onSubmit={submit}>
        <Stack direction="column" gap={2}>
          {children}
        </Stack>
        <Modal.ButtonRow>
          {cancellable && (
            <Button type="button" variant="secondary" fill="outline" onClick={onDismiss}>
              Cancel
            </Button>
          )}
          <Button
            type="submit"
            variant={destructive ? 'destructive' : 'primary'}
            disabled={disabled}
            onClick={ignoreRepeat}
          >
            {confirm}
          </Button>
        </Modal.ButtonRow>
      </form>
    </Modal>
  );
}
