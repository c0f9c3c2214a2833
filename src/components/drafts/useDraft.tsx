import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';

import { settleTyping } from '../inputs/settle';
import { useLatest } from '../inputs/useLatest';

import { DiscardQuestion } from './DiscardQuestion';
import { addGuard } from './guards';

interface Draft {
  /** Does something that drops the draft: at once if nothing has changed, and otherwise once the user agrees. */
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

/**
 * Asks before Back, a link or a reload drops what was typed. `parameter` names a query parameter whose change would
 * drop it too.
 */
export function useDraft(hasChanges: boolean, parameter?: string): Draft {
  const [answers, setAnswers] = useState<Answers>();
  const latest = useLatest(hasChanges);
  const isReleased = useRef(false);
  useEffect(() => {
    isReleased.current = false;
  }, [hasChanges]);

  const isAtStake = useCallback(() => {
    if (!isReleased.current && !latest.current) {
      settleTyping();
    }
    return !isReleased.current && latest.current;
  }, [latest]);
  useEffect(
    () => addGuard({ parameter, hasChanges: isAtStake, ask: (discard, keep) => setAnswers({ discard, keep }) }),
    [parameter, isAtStake]
  );

  const answer = (act?: () => void) => (): void => {
    setAnswers(undefined);
    act?.();
  };
  return {
    leave: (act) => (isAtStake() ? setAnswers((asked) => asked ?? { discard: act }) : act()),
    release: () => {
      isReleased.current = true;
    },
    question: answers && <DiscardQuestion onKeep={answer(answers.keep)} onDiscard={answer(answers.discard)} />,
  };
}
