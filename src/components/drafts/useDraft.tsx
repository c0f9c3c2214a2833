import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';

import { type ActionState, isAwaited } from '../../data/useAction';
import { settleTyping } from '../inputs/settle';
import { useLatest } from '../inputs/useLatest';

import { DiscardQuestion } from './DiscardQuestion';
import { addGuard } from './guards';

interface Options {
  /** What saves the draft. */
  action?: ActionState;
  /** A query parameter whose change by a link would drop it. */
  parameter?: string;
}

interface Draft {
  /**
   * Does something that drops the draft: at once if nothing has changed, and otherwise once the user agrees. It does
   * nothing while the answer to a save is awaited.
   */
  leave: (act: () => void) => void;
  /** For a save that leads to another page before the draft is drawn as saved. It lasts until that has happened. */
  release: () => void;
  /** To be drawn with the draft, inside its drawer or dialog. */
  question: ReactNode;
}

interface Answers {
  discard: () => void;
  keep?: () => void;
}

/** Asks before Back, a link or a reload drops what was typed. */
export function useDraft(hasChanges: boolean | (() => boolean), { action, parameter }: Options = {}): Draft {
  const [answers, setAnswers] = useState<Answers>();
  const latest = useLatest(hasChanges);
  const isReleased = useRef(false);
  useEffect(() => {
    isReleased.current = false;
  }, [hasChanges]);

  const isAtStake = useCallback(() => {
    const differs = (): boolean => (typeof latest.current === 'function' ? latest.current() : latest.current);
    if (!isReleased.current && !differs()) {
      settleTyping();
    }
    return !isReleased.current && differs();
  }, [latest]);
  useEffect(
    () => addGuard({ parameter, hasChanges: isAtStake, ask: (discard, keep) => setAnswers({ discard, keep }) }),
    [parameter, isAtStake]
  );

  // The save went through while the question was open.
  if (answers && hasChanges === false) {
    setAnswers(undefined);
  }
  const answer = (act?: () => void) => (): void => {
    setAnswers(undefined);
    act?.();
  };
  return {
    leave(act) {
      if (isAwaited(action)) {
        return;
      }
      if (isAtStake()) {
        setAnswers((asked) => asked ?? { discard: act });
      } else {
        act();
      }
    },
    release() {
      isReleased.current = true;
    },
    question: answers && (
      <DiscardQuestion
        isSent={action?.isPending ?? false}
        onKeep={answer(answers.keep)}
        onDiscard={answer(answers.discard)}
      />
    ),
  };
}
