const MAX_REMEMBERED = 50_000;

/** Calendar arithmetic takes a hundred times as long as the rest of an event, so its answers are kept. */
export function remembered<Answer>(compute: (slot: number) => Answer): (slot: number) => Answer {
  const answers = new Map<number, Answer>();
  let lastSlot = NaN;
  let lastAnswer: Answer;
  return (slot) => {
    if (slot === lastSlot) {
      return lastAnswer;
    }
    let answer = answers.get(slot);
    if (answer === undefined) {
      if (answers.size >= MAX_REMEMBERED) {
        answers.clear();
      }
      answer = compute(slot);
      answers.set(slot, answer);
    }
    lastSlot = slot;
    lastAnswer = answer;
    return answer;
  };
}
