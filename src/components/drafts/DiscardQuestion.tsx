import { css } from '@emotion/css';
import { Button, Modal } from '@grafana/ui';
import { type ReactElement, useEffect, useLayoutEffect } from 'react';

import { ignoreRepeatedClicks } from '../ignoreRepeatedClicks';

const frame = css({ width: 440 });

const UNSAVED = {
  title: 'Discard your changes?',
  text: 'Your changes are not saved.',
  keep: 'Keep editing',
  discard: 'Discard them',
};
const SENT = {
  title: 'Leave before the answer?',
  text: 'Your changes were sent, and leaving does not cancel that. If they are refused, you will have to type them again.',
  keep: 'Wait',
  discard: 'Leave',
};

interface Props {
  /** A save is under way. */
  isSent?: boolean;
  onKeep: () => void;
  onDiscard: () => void;
}

export function DiscardQuestion({ isSent, onKeep, onDiscard }: Props): ReactElement {
  const words = isSent ? SENT : UNSAVED;

  // Both its coming and its going change what lies under the pointer.
  useLayoutEffect(() => {
    ignoreRepeatedClicks();
    return ignoreRepeatedClicks;
  }, []);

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
    <Modal isOpen title={words.title} className={frame} closeOnBackdropClick={false} onDismiss={onKeep}>
      {words.text}
      <Modal.ButtonRow>
        <Button variant="secondary" onClick={onKeep}>
          {words.keep}
        </Button>
        <Button variant="destructive" onClick={onDiscard}>
          {words.discard}
        </Button>
      </Modal.ButtonRow>
    </Modal>
  );
}
