import { useEffect, useRef } from 'react';

/** Gives a function that says whether it is called in the course of a pointer's press. */
export function useIsPressing(): () => boolean {
  const press = useRef<Event>(undefined);
  useEffect(() => {
    const note = (event: Event): void => void (press.current = event);
    window.addEventListener('pointerdown', note, true);
    return () => window.removeEventListener('pointerdown', note, true);
  }, []);
  return () => press.current !== undefined && press.current.eventPhase !== Event.NONE;
}
