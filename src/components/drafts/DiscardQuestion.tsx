import { css } from '@emotion/css';
import { Button, Modal } from '@grafana/ui';
import { type ReactElement, useEffect } from 'react';

const frame = css({ width: 440 });

interface Props {
  onKeep: () => void;
  onDiscard: () => void;
}

export function DiscardQuestion({ onKeep, onDiscard }: Props): ReactElement {
  // The drawer or dialog below would take the same Escape as its own, and ask again.
  useEffect(() => {
    const keepOnEscape = (event: KeyboardEvent): void => {
      if (event.key === 'Escape') {
        event.stopPropagation();
        onKeep();
      }
    };
    window.addEventListener('keydown', keepOnEscape, true);
    return () => window.removeEventListener('keydown', keepOnEscape, true);
  }, [onKeep]);

  return (
    // The second click of a double click on the mask lands on this one's backdrop.
    <Modal isOpen title="Discard your changes?" className={frame} closeOnBackdropClick={false} onDismiss={onKeep}>
      Your changes are not saved.
      <Modal.ButtonRow>
        <Button variant="secondary" onClick={onKeep}>
          Keep editing
        </Button>
        <Button variant="destructive" onClick={onDiscard}>
          Discard them
        </Button>
      </Modal.ButtonRow>
    </Modal>
  );
}
