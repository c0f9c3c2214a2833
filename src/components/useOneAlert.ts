import { type RefObject, useLayoutEffect, useRef, useSyncExternalStore } from 'react';

import { ApiError } from '../data/ApiError';

interface Claim {
  element: HTMLElement;
  cause: string;
  yields: boolean;
}

const claims = new Set<Claim>();
const listeners = new Set<() => void>();
const notify = (): void => listeners.forEach((listener) => listener());

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Requests to an engine that goes down fail in several ways. */
function causeOf(error: Error): string {
  return error instanceof ApiError && error.engineIsDown ? 'The engine is down' : error.message;
}

/** One in a dialog comes first, since that covers the page; then one that never yields; and then the topmost. */
function byPrecedence(one: Claim, other: Claim): number {
  const isCovered = ({ element }: Claim): number => (element.closest('[role=dialog]') ? 0 : 1);
  const isAbove = one.element.compareDocumentPosition(other.element) & Node.DOCUMENT_POSITION_FOLLOWING;
  return isCovered(one) - isCovered(other) || Number(one.yields) - Number(other.yields) || (isAbove ? -1 : 1);
}

/**
 * Of the alerts on a page that have the same cause, tells each that `yields` whether another one names it. Put `ref`
 * on an element that is there either way.
 */
export function useOneAlert(
  error: Error,
  yields: boolean
): { ref: RefObject<HTMLDivElement | null>; isNamedElsewhere: boolean } {
  const ref = useRef<HTMLDivElement>(null);
  const cause = causeOf(error);

  useLayoutEffect(() => {
    const claim = { element: ref.current as HTMLElement, cause, yields };
    claims.add(claim);
    notify();
    return () => {
      claims.delete(claim);
      notify();
    };
  }, [cause, yields]);

  const isNamedElsewhere = useSyncExternalStore(subscribe, () => {
    const [first] = [...claims].filter((claim) => claim.cause === cause).sort(byPrecedence);
    return yields && first !== undefined && first.element !== ref.current;
  });
  return { ref, isNamedElsewhere };
}
