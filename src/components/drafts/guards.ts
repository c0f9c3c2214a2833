import { locationService } from '@grafana/runtime';

type Place = ReturnType<typeof locationService.getLocation>;

interface Guard {
  /** A query parameter that the draft rests on, beside the path. */
  parameter: string | undefined;
  hasChanges: () => boolean;
  ask: (discard: () => void, keep: () => void) => void;
}

// A history takes one blocker at a time, so all drafts share one.
const guards = new Set<Guard>();
let unblock: (() => void) | undefined;
let isDiscarding = false;

/** A page keeps its own state in the query, so a change of that is no leaving, unless it is by Back or Forward. */
function leaves({ parameter }: Guard, to: Place, action: string): boolean {
  const from = locationService.getLocation();
  if (action === 'POP' || from.pathname !== to.pathname) {
    return true;
  }
  const [before, after] = [new URLSearchParams(from.search), new URLSearchParams(to.search)];
  return parameter !== undefined && before.get(parameter) !== after.get(parameter);
}

function holdBack(to: Place, action: string): false | undefined {
  const guard = isDiscarding
    ? undefined
    : [...guards].findLast((each) => leaves(each, to, action) && each.hasChanges());
  if (!guard) {
    return undefined;
  }
  // The history undoes a Back that is refused, but not one to an entry from before a reload.
  const isBrowserThere = (): boolean => action === 'POP' && window.history.state?.key === to.key;
  const discard = (): void => {
    isDiscarding = true;
    try {
      locationService[action === 'REPLACE' || isBrowserThere() ? 'replace' : 'push'](to);
    } finally {
      isDiscarding = false;
    }
  };
  guard.ask(discard, () => isBrowserThere() && locationService.push(locationService.getLocation()));
  return false;
}

function warnOfUnload(event: BeforeUnloadEvent): void {
  if ([...guards].some((guard) => guard.hasChanges())) {
    event.preventDefault();
  }
}

/** Holds back links, Back and reloads while the guard has changes. Returns what removes it. */
export function addGuard(guard: Guard): () => void {
  guards.add(guard);
  unblock ??= locationService.getHistory().block(holdBack);
  window.addEventListener('beforeunload', warnOfUnload);
  return () => {
    guards.delete(guard);
    if (guards.size === 0) {
      unblock?.();
      unblock = undefined;
      window.removeEventListener('beforeunload', warnOfUnload);
    }
  };
}
