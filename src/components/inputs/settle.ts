import { flushSync } from 'react-dom';

/** Has the box that is being typed in hand over its text, as it does when the focus leaves, and draws the outcome. */
export function settleTyping(): void {
  const focused = document.activeElement;
  if (focused instanceof HTMLInputElement && focused.getAttribute('role') === 'combobox') {
    flushSync(() => focused.blur());
    focused.focus();
  }
}
