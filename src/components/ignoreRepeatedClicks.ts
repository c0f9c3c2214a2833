const EVENTS = ['mousedown', 'click', 'dblclick'] as const;

function screen(event: MouseEvent): void {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  } else if (event.type === 'mousedown') {
    EVENTS.forEach((type) => window.removeEventListener(type, screen, true));
  }
}

/**
 * Drops the rest of a double click. Call it when a click changes what lies under the pointer: the second one would
 * confirm the next step, or hit whatever was behind a dialog.
 */
export function ignoreRepeatedClicks(): void {
  EVENTS.forEach((type) => window.addEventListener(type, screen, true));
}
